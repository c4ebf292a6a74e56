#include "sim/cli/heap.h"

#include <malloc.h>

void heap_return_large_arrays(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

void heap_return_holes(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
