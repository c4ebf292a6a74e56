/* Tables of the words that a format uses, and quick ways to find a text among them. Letter case matters. */
#ifndef TRACES_IO_WORDS_H
#define TRACES_IO_WORDS_H

#include "model/base/array.h"
#include "traces/io/span.h"

#include <assert.h>

struct word {
    const char *text;
    size_t length;
    int meaning;
};

#define WORD(text, meaning)                                                                                            \
    {                                                                                                                  \
        text, sizeof(text) - 1, meaning                                                                                \
    }

/* Most words are too short to be worth a call to memcmp(). */
static inline bool word_is(const struct word *word, struct span text)
{
    if (word->length != text.length) return false;
    if (text.length > 4) return word->text[0] == text.text[0] && memcmp(word->text, text.text, text.length) == 0;
    for (size_t i = 0; i < text.length; i++)
        if (word->text[i] != text.text[i]) return false;
    return true;
}

static inline const struct word *words_find(const struct word *words, size_t count, struct span text,
                                            const struct word *otherwise)
{
    for (const struct word *word = words; word < words + count; word++)
        if (word_is(word, text)) return word;
    return otherwise;
}

#define LOOK_UP(words, text, otherwise) words_find(words, COUNT_OF(words), text, otherwise)

/* A hash table, for words that are looked up millions of times. Start from {0}. */
enum { WORD_SLOTS = 256 };
struct word_index {
    const struct word *slots[WORD_SLOTS];
};

static inline size_t word_slot(struct span text)
{
    if (text.length == 0) return 0;
    return (text.length * 8 + (unsigned char)text.text[0] + 2 * (size_t)(unsigned char)span_end(text)[-1]) % WORD_SLOTS;
}

static inline void word_index_init(struct word_index *index, const struct word *words, size_t count)
{
    assert(count < WORD_SLOTS);
    for (const struct word *word = words; word < words + count; word++) {
        size_t slot = word_slot((struct span){word->text, word->length});
        while (index->slots[slot]) slot = (slot + 1) % WORD_SLOTS;
        index->slots[slot] = word;
    }
}

static inline const struct word *word_index_find(const struct word_index *index, struct span text,
                                                 const struct word *otherwise)
{
    for (size_t slot = word_slot(text); index->slots[slot]; slot = (slot + 1) % WORD_SLOTS)
        if (word_is(index->slots[slot], text)) return index->slots[slot];
    return otherwise;
}

#endif
