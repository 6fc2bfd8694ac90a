#include "cli/version.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

void fp_put_ffmpeg_version(fp_buffer *out) {
    const struct {
        const char *name;
        unsigned version;
    } libraries[] = {{"libavformat", avformat_version()},
                     {"libavcodec", avcodec_version()},
                     {"libavutil", avutil_version()},
                     {"libswscale", swscale_version()}};
    for (size_t i = 0; i < FP_COUNT(libraries); i++) {
        unsigned version = libraries[i].version;
        fp_put_format(out, "%s%s %u.%u.%u", i ? ", " : "", libraries[i].name,
                      AV_VERSION_MAJOR(version), AV_VERSION_MINOR(version),
                      AV_VERSION_MICRO(version));
    }
}
