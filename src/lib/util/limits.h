/* Every limit on input. framepick(1) lists them under LIMITS. */
#ifndef FP_UTIL_LIMITS_H
#define FP_UTIL_LIMITS_H

enum {
    FP_MAX_FRAMES = 1000000000, /* so that one 32-bit random draw can pick any frame */
    FP_MAX_INDICES = 10000000,  /* in one record */
    FP_MAX_CLIPS = 1000000,     /* in one row */
    FP_MAX_DRAWS = 1000000,
    FP_MAX_ROW_BYTES = 32 << 20,
    FP_MAX_OUTPUT_BYTES = 512 << 20, /* all the records of one input */
    FP_MAX_COLUMNS = 4096,
    FP_MAX_NESTING = 256,
    FP_MAX_LIST_VALUES = 1024, /* in an option such as --lengths */
    FP_MAX_STRATEGIES = 64,
    FP_MAX_SETTINGS = 256, /* in one call of the library */
    FP_MAX_CONFIG_BYTES = 4 << 20,
    FP_MAX_JOBS = 1024,
    FP_MAX_THREADS = 1024,              /* for one video */
    FP_MAX_OPEN_AREA = 4 * 1920 * 1088, /* of a Python dataset's decoders, or pack's encoders */
    FP_MAX_OPEN_COPIES = 32,
    FP_MAX_LONG_ROW_BYTES = 128 << 20, /* of the records that it keeps */
    FP_MAX_BUCKETS = 1024,
    FP_MAX_FAILURES_IN_A_ROW = 20, /* of an item and its replacements */
    FP_MAX_SHARDS = 100000,
    FP_MAX_IMAGE_SIDE = 16384,
    FP_MAX_IMAGE_AREA = 1 << 28, /* as in av_image_check_size, which adds the margin first */
    FP_IMAGE_MARGIN = 128,
    FP_MAX_SHEET_FRAMES = 1024,
    FP_MAX_STILL_BYTES = 1 << 30, /* of an image in a folder of frames */
    FP_MAX_CONDITIONS = 64,
    FP_MAX_SIDECARS = 64,
    FP_MAX_PER_CLIP_COLUMNS = 64,
    FP_MAX_CREDENTIAL_PROCESS_SECONDS = 120,
    FP_MAX_CREDENTIAL_PROCESS_BYTES = 1 << 20, /* of its output */

    FP_MAX_PARQUET_FOOTER_BYTES = 256 << 20,
    FP_MAX_PARQUET_NODES = 16384,
    FP_MAX_PARQUET_NESTING = 100,
    FP_MAX_PAGE_HEADER_BYTES = 128 << 20,
    FP_MAX_PAGE_BYTES = 1 << 30, /* does not apply to a page that is read in place */

    FP_MAX_PLACES = 1024,            /* prefixes given with --remote */
    FP_MAX_UNRANGED_BYTES = 1 << 30, /* of an object whose server ignores Range requests */
    FP_MAX_ETAG_BYTES = 256,         /* a longer ETag is compared, but not sent back */

    /* Against ZIP bombs: a member that inflates to more than FP_MAX_FREE_INFLATION bytes may be at
     * most FP_MAX_INFLATION_RATIO times its compressed size. */
    FP_MAX_FREE_INFLATION = 64 << 20,
    FP_MAX_INFLATION_RATIO = 100,
};

#define FP_MAX_INFLATED_BYTES (2LL << 30)

#define FP_MAX_CACHE_BYTES (2LL << 30) /* of remote archives, in TMPDIR */
#define FP_MAX_SCENE_SECONDS 1e9       /* of --min-scene and --max-scene */

/* The frame rates that a catalog may state. */
#define FP_MIN_FPS 1e-9
#define FP_MAX_FPS 1e9

#endif
