/* When each bank of SMs, or each GPU, is next due, as a tournament tree: every node holds the earlier of its children.
 *
 * Which child wins is as good as random, so a node is one integer, and is chosen without a branch: the bits of a time,
 * with its leaf's number in place of the last few. Two times that agree in all the other bits, which is to 12 digits or
 * more, may therefore come first in either order. */
#ifndef MODEL_ENGINE_DUE_TIMES_H
#define MODEL_ENGINE_DUE_TIMES_H

#include "model/base/array.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct due_times {
    int64_t *nodes; /* the root is node 1 */
    double *ns;     /* by leaf */
    size_t leaves;  /* a power of two */
};

/* A double's bits are in the order of its values once those of negative ones are flipped. */
static inline int64_t due_node(const struct due_times *tree, double ns, size_t leaf)
{
    int64_t bits;
    memcpy(&bits, &ns, sizeof bits);
    return ((bits < 0 ? bits ^ INT64_MAX : bits) & -(int64_t)tree->leaves) | (int64_t)leaf;
}

/* The tree starts with one leaf, and can grow until it has at least `most`. Free it whatever the result. */
static inline bool due_times_init(struct due_times *tree, size_t most)
{
    *tree = (struct due_times){malloc(4 * most * sizeof *tree->nodes), malloc(2 * most * sizeof *tree->ns), 1};
    if (!tree->nodes || !tree->ns) return false;
    tree->ns[0] = INFINITY;
    tree->nodes[1] = due_node(tree, INFINITY, 0);
    return true;
}

static inline void due_times_grow(struct due_times *tree)
{
    int64_t *nodes = tree->nodes;
    for (size_t i = 0; i < tree->leaves; i++) tree->ns[tree->leaves + i] = INFINITY;
    tree->leaves *= 2;
    for (size_t i = 0; i < tree->leaves; i++) nodes[tree->leaves + i] = due_node(tree, tree->ns[i], i);
    for (size_t i = tree->leaves; i-- > 1;) nodes[i] = MIN(nodes[2 * i], nodes[2 * i + 1]);
}

static inline size_t due_times_leaf(const struct due_times *tree, size_t node)
{
    return (size_t)tree->nodes[node] & (tree->leaves - 1);
}

static inline size_t due_times_first_leaf(const struct due_times *tree)
{
    return due_times_leaf(tree, 1);
}

static inline double due_times_first(const struct due_times *tree)
{
    return tree->ns[due_times_first_leaf(tree)];
}

static inline void due_times_set(struct due_times *tree, size_t leaf, double ns)
{
    int64_t *nodes = tree->nodes, node = due_node(tree, ns, leaf);
    size_t at = tree->leaves + leaf;
    tree->ns[leaf] = ns;
    if (nodes[at] == node) return;
    for (nodes[at] = node; at > 1; at /= 2) nodes[at / 2] = node = MIN(nodes[at ^ 1], node);
}

/* Adds the leaves that are due by `limit_ns` to a list of `count`, and returns the new count. A subtree's winner is
 * followed up to its root, and the subtrees beside that path are searched in turn. */
static inline int due_times_collect(const struct due_times *tree, double limit_ns, unsigned *list, int count)
{
    enum { MOST_OPEN = 128 }; /* half the square of the height, for up to 32,768 leaves */
    size_t open[MOST_OPEN], open_count = 0;
    const int64_t *nodes = tree->nodes, limit = due_node(tree, limit_ns, tree->leaves - 1);
    if (nodes[1] <= limit) open[open_count++] = 1;
    while (open_count) {
        size_t root = open[--open_count], leaf = due_times_leaf(tree, root);
        list[count] = (unsigned)leaf;
        count += tree->ns[leaf] <= limit_ns;
        for (size_t at = tree->leaves + leaf; at > root; at /= 2)
            if (nodes[at ^ 1] <= limit) open[open_count++] = at ^ 1;
    }
    return count;
}

static inline void due_times_free(struct due_times *tree)
{
    free(tree->nodes);
    free(tree->ns);
}

#endif
