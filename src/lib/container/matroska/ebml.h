/* The elements of EBML (RFC 8794), from untrusted bytes. */
#ifndef FP_CONTAINER_MATROSKA_EBML_H
#define FP_CONTAINER_MATROSKA_EBML_H

#include "lib/container/container.h"

enum { FP_LONGEST_ELEMENT_HEADER = 12, FP_UNKNOWN_SIZE = -1 };

/* Those that may stand anywhere. */
enum { FP_EBML_VOID = 0xec, FP_EBML_CRC = 0xbf };

typedef struct {
    uint32_t id;
    int64_t body, size; /* the size may be FP_UNKNOWN_SIZE, as in a live stream */
} fp_element;

/* Of the bytes at `position` in a file. Returns FP_END_WHOLE for a sound header. */
fp_ending fp_element_read(fp_bytes bytes, int64_t position, fp_element *element);

/* Takes a number that states its own length, as a size does, off *rest. */
bool fp_ebml_take_number(fp_bytes *rest, uint64_t *number);

/* An element in memory. */
typedef struct {
    uint32_t id;
    fp_bytes body;
} fp_child;

/* Takes the next one off *rest. False at the end, or with bytes left where it does not fit. */
bool fp_child_next(fp_bytes *rest, fp_child *child);

/* Of an unsigned integer element; UINT64_MAX where it is too long for one. */
uint64_t fp_ebml_unsigned(fp_bytes body);

#endif
