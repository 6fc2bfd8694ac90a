#include "job/pool/results.h"

void fp_results_clear(fp_results *results) {
    results->summary = (fp_summary){0};
    for (int part = 0; part < FP_PART_COUNT; part++)
        results->parts[part].size = 0;
}

void fp_results_free(fp_results *results) {
    for (int part = 0; part < FP_PART_COUNT; part++)
        fp_buffer_free(&results->parts[part]);
}
