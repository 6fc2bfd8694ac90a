#include "lib/remote/key_order.h"

/* A slash goes before every byte but the end. */
static int rank_in_walk(unsigned char byte) {
    return byte == '/' ? 1 : byte ? byte + 1 : 0;
}

int fp_compare_in_walk(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return rank_in_walk((unsigned char)*a) - rank_in_walk((unsigned char)*b);
}

size_t fp_next_awaited_folder(const char *key, const char *latest, size_t after) {
    for (size_t size = 1; key[size - 1] && key[size - 1] == latest[size - 1]; size++) {
        unsigned char ours = (unsigned char)key[size], theirs = (unsigned char)latest[size];
        bool ends_name = key[size - 1] != '/';
        if (size > after && ends_name && ours && ours < '/' && theirs <= '/')
            return size;
    }
    return 0;
}
