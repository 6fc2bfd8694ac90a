#include "job/pool/mount_check.h"

#include "lib/io/registry.h"

void fp_check_mount(const char *path, fp_results *results) {
    fp_buffer *fatal = &results->parts[FP_PART_FATAL];
    fp_source file;
    fp_error error;
    char byte;
    if (!fp_storage_of(path)->open(&file, path, &error)) {
        fp_put_string(fatal, error.message);
        return;
    }
    fp_source_read(&file, 0, &byte, 1);
    if (file.failure)
        fp_put_string(fatal, strerror(file.failure));
    fp_source_close(&file);
}
