#include "lib/io/registry.h"

#include "lib/util/path.h"
#include "registered.h"

#define DECLARE_STORAGE(name) extern const fp_storage fp_##name##_storage;
#define LIST_STORAGE(name) &fp_##name##_storage,
FP_EACH_STORAGE(DECLARE_STORAGE)
static const fp_storage *const storages[] = {FP_EACH_STORAGE(LIST_STORAGE)};

#define DECLARE_ARCHIVE(name) extern const fp_archive_format fp_##name##_archive;
#define LIST_ARCHIVE(name) &fp_##name##_archive,
FP_EACH_ARCHIVE(
    DECLARE_ARCHIVE) /* NOLINT(readability-redundant-declaration): one is in the header */
const fp_archive_format *const fp_archive_formats[] = {FP_EACH_ARCHIVE(LIST_ARCHIVE) NULL};

const fp_storage *fp_storage_of(fp_access access, const char *path) {
    size_t place = 0;
    while (place + 1 < FP_COUNT(storages) && !storages[place]->claims(access, path))
        place++;
    return storages[place];
}

const fp_archive_format *fp_archive_format_of(fp_text path) {
    fp_text extension = fp_path_extension(fp_without_download_query(path));
    const fp_archive_format *const *format = fp_archive_formats;
    while (*format && !fp_text_alike(extension, fp_text_of((*format)->extension)))
        format++;
    return *format;
}
