#include "cli/pictures/npy.h"

#include <stdio.h>

void fp_npy_header(char header[FP_NPY_HEADER_SIZE], size_t count, int height, int width) {
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, FP_NPY_HEADER_SIZE - 10,
                                    0};
    memset(header, ' ', FP_NPY_HEADER_SIZE);
    memcpy(header, start, sizeof start);
    char *text = header + sizeof start;
    int size = snprintf(text, FP_NPY_HEADER_SIZE - sizeof start,
                        "{'descr': '|u1', 'fortran_order': False, 'shape': (%zu, %d, %d, 3), }",
                        count, height, width);
    text[size] = ' ';
    header[FP_NPY_HEADER_SIZE - 1] = '\n';
}
