#include "job/pool/mount_check.h"

#include "lib/io/frame_folder.h"
#include "lib/io/registry.h"

/* Of a folder of frames, its first image. */
static bool open_file(fp_source *file, const char *path, fp_access access, fp_error *error) {
    fp_path_status status;
    if (fp_look_up((fp_access){0}, path, &status) || !status.is_folder)
        return fp_open_path(access, path, file, error);
    fp_source folder = {0};
    bool ok = fp_frame_folder_open(&folder, path, (fp_ratio){0}, error) &&
              fp_frame_open(fp_frame_folder_of(&folder), 0, file, error);
    fp_source_close(&folder);
    return ok;
}

void fp_check_mount(const char *path, fp_access access, fp_results *results) {
    fp_buffer *fatal = &results->parts[FP_PART_FATAL];
    fp_source file;
    fp_error error;
    char byte;
    if (!open_file(&file, path, access, &error)) {
        fp_put_string(fatal, error.message);
        return;
    }
    fp_source_read(&file, 0, &byte, 1);
    if (file.failure)
        fp_put_string(fatal, strerror(file.failure));
    fp_source_close(&file);
}
