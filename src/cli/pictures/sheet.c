#include "cli/pictures/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "lib/video/shape.h"

/* In dots. The last two rows are below the baseline. */
enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 9 };

/* A bitmap font for printable ASCII. A glyph has a number for each row, from the top, whose highest
 * bit is the leftmost dot. */
static const uint8_t glyphs[][GLYPH_HEIGHT] = {
    [' '] = {0},
    ['!'] = {4, 4, 4, 4, 4, 0, 4},
    ['"'] = {10, 10, 10},
    ['#'] = {10, 10, 31, 10, 31, 10, 10},
    ['$'] = {4, 15, 20, 14, 5, 30, 4},
    ['%'] = {25, 25, 2, 4, 8, 19, 19},
    ['&'] = {8, 20, 20, 8, 21, 18, 13},
    ['\''] = {4, 4, 4},
    ['('] = {2, 4, 8, 8, 8, 4, 2},
    [')'] = {8, 4, 2, 2, 2, 4, 8},
    ['*'] = {0, 21, 14, 31, 14, 21},
    ['+'] = {0, 4, 4, 31, 4, 4},
    [','] = {0, 0, 0, 0, 0, 12, 12, 4, 8},
    ['-'] = {0, 0, 0, 31},
    ['.'] = {0, 0, 0, 0, 0, 12, 12},
    ['/'] = {1, 1, 2, 4, 8, 16, 16},
    ['0'] = {14, 17, 17, 21, 17, 17, 14},
    ['1'] = {4, 12, 4, 4, 4, 4, 14},
    ['2'] = {14, 17, 1, 2, 4, 8, 31},
    ['3'] = {30, 1, 1, 14, 1, 1, 30},
    ['4'] = {2, 6, 10, 18, 31, 2, 2},
    ['5'] = {31, 16, 30, 1, 1, 17, 14},
    ['6'] = {6, 8, 16, 30, 17, 17, 14},
    ['7'] = {31, 1, 2, 4, 8, 8, 8},
    ['8'] = {14, 17, 17, 14, 17, 17, 14},
    ['9'] = {14, 17, 17, 15, 1, 2, 12},
    [':'] = {0, 0, 12, 12, 0, 12, 12},
    [';'] = {0, 0, 12, 12, 0, 12, 12, 4, 8},
    ['<'] = {0, 3, 12, 16, 12, 3},
    ['='] = {0, 0, 31, 0, 31},
    ['>'] = {0, 24, 6, 1, 6, 24},
    ['?'] = {14, 17, 1, 6, 4, 0, 4},
    ['@'] = {14, 17, 23, 21, 23, 16, 15},
    ['A'] = {4, 10, 17, 17, 31, 17, 17},
    ['B'] = {30, 17, 17, 30, 17, 17, 30},
    ['C'] = {15, 16, 16, 16, 16, 16, 15},
    ['D'] = {30, 9, 9, 9, 9, 9, 30},
    ['E'] = {31, 16, 16, 30, 16, 16, 31},
    ['F'] = {31, 16, 16, 30, 16, 16, 16},
    ['G'] = {15, 16, 16, 19, 17, 17, 15},
    ['H'] = {17, 17, 17, 31, 17, 17, 17},
    ['I'] = {31, 4, 4, 4, 4, 4, 31},
    ['J'] = {7, 1, 1, 1, 1, 17, 14},
    ['K'] = {17, 18, 20, 28, 18, 17, 17},
    ['L'] = {16, 16, 16, 16, 16, 16, 31},
    ['M'] = {17, 27, 21, 21, 17, 17, 17},
    ['N'] = {17, 25, 25, 21, 19, 19, 17},
    ['O'] = {14, 17, 17, 17, 17, 17, 14},
    ['P'] = {30, 17, 17, 30, 16, 16, 16},
    ['Q'] = {14, 17, 17, 17, 17, 21, 14, 3},
    ['R'] = {30, 17, 17, 30, 18, 17, 17},
    ['S'] = {15, 16, 16, 14, 1, 1, 30},
    ['T'] = {31, 4, 4, 4, 4, 4, 4},
    ['U'] = {17, 17, 17, 17, 17, 17, 14},
    ['V'] = {17, 17, 17, 10, 10, 4, 4},
    ['W'] = {17, 17, 17, 21, 21, 27, 17},
    ['X'] = {17, 17, 10, 4, 10, 17, 17},
    ['Y'] = {17, 17, 10, 4, 4, 4, 4},
    ['Z'] = {31, 1, 2, 4, 8, 16, 31},
    ['['] = {14, 8, 8, 8, 8, 8, 14},
    ['\\'] = {16, 16, 8, 4, 2, 1, 1},
    [']'] = {14, 2, 2, 2, 2, 2, 14},
    ['^'] = {4, 10, 17},
    ['_'] = {0, 0, 0, 0, 0, 0, 0, 31},
    ['`'] = {8, 4},
    ['a'] = {0, 0, 14, 1, 15, 17, 15},
    ['b'] = {16, 16, 30, 17, 17, 17, 30},
    ['c'] = {0, 0, 15, 16, 16, 16, 15},
    ['d'] = {1, 1, 15, 17, 17, 17, 15},
    ['e'] = {0, 0, 14, 17, 31, 16, 15},
    ['f'] = {7, 8, 30, 8, 8, 8, 8},
    ['g'] = {0, 0, 15, 17, 17, 17, 15, 1, 14},
    ['h'] = {16, 16, 30, 17, 17, 17, 17},
    ['i'] = {4, 0, 12, 4, 4, 4, 14},
    ['j'] = {2, 0, 6, 2, 2, 2, 2, 18, 12},
    ['k'] = {16, 16, 17, 18, 28, 18, 17},
    ['l'] = {12, 4, 4, 4, 4, 4, 3},
    ['m'] = {0, 0, 30, 21, 21, 21, 21},
    ['n'] = {0, 0, 30, 17, 17, 17, 17},
    ['o'] = {0, 0, 14, 17, 17, 17, 14},
    ['p'] = {0, 0, 30, 17, 17, 17, 30, 16, 16},
    ['q'] = {0, 0, 15, 17, 17, 17, 15, 1, 1},
    ['r'] = {0, 0, 23, 24, 16, 16, 16},
    ['s'] = {0, 0, 15, 16, 14, 1, 30},
    ['t'] = {8, 8, 30, 8, 8, 8, 7},
    ['u'] = {0, 0, 17, 17, 17, 17, 15},
    ['v'] = {0, 0, 17, 17, 10, 10, 4},
    ['w'] = {0, 0, 17, 17, 21, 21, 10},
    ['x'] = {0, 0, 17, 10, 4, 10, 17},
    ['y'] = {0, 0, 17, 17, 17, 17, 15, 1, 14},
    ['z'] = {0, 0, 31, 2, 4, 8, 31},
    ['{'] = {3, 4, 4, 24, 4, 4, 3},
    ['|'] = {4, 4, 4, 4, 4, 4, 4, 4},
    ['}'] = {24, 4, 4, 3, 4, 4, 24},
    ['~'] = {0, 0, 8, 21, 2},
};

/* A checkered box, for every other character. */
static const uint8_t replacement[GLYPH_HEIGHT] = {21, 10, 21, 10, 21, 10, 21};

/* x and y count from the top left. */
static bool has_dot(char character, int x, int y) {
    unsigned char code = (unsigned char)character;
    const uint8_t *rows = code >= ' ' && code <= '~' ? glyphs[code] : replacement;
    return rows[y] >> (GLYPH_WIDTH - 1 - x) & 1;
}

/* These lengths are in dots of the font. A dot is `sheet->scale` pixels wide. */
enum {
    GAP = 4,
    ADVANCE = GLYPH_WIDTH + 1,
    ABOVE_TEXT = 2,
    LABEL_HEIGHT = ABOVE_TEXT + GLYPH_HEIGHT,
    PATH_HEIGHT = LABEL_HEIGHT + GAP,
    MARK_HEIGHT = 10,
    BAND_HEIGHT = 5, /* of the band of clips, where there is one; the marks are then shorter */
    TIMELINE_HEIGHT = MARK_HEIGHT + LABEL_HEIGHT + GAP,
};
enum { BACKGROUND = 0x1c1c1e, INK = 0xf2f2f2, FAINT = 0x9a9aa0, TRACK = 0x55555a, MARK = 0xffb020 };
enum { NO_CLIP = 0x303034, EVEN_CLIP = 0x3d7fd0, ODD_CLIP = 0x9ccbf5 };

/* A narrow sheet grows to show this many characters of its path. */
enum { LEAST_PATH_SHOWN = 32 };

/* What stands below a picture. The time starts with a space, or is empty. */
typedef struct {
    char index[24], time[48];
} caption;

static void fill(const fp_image *image, int left, int top, int width, int height, uint32_t colour) {
    const uint8_t rgb[] = {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour};
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            memcpy(image->pixels + (size_t)y * image->stride + (size_t)x * 3, rgb, 3);
}

/* A byte that is not valid UTF-8 counts as one character. */
static fp_text after_character(fp_text text) {
    size_t size = fp_utf8_length(text.data, text.data + text.size);
    return fp_text_after(text, FP_MAX(size, 1));
}

static size_t count_characters(fp_text text) {
    size_t count = 0;
    for (; text.size; text = after_character(text))
        count++;
    return count;
}

static int width_of_text(size_t characters, int scale) {
    return ((int)characters * ADVANCE - 1) * scale;
}

static void draw_glyph(const fp_sheet *sheet, char character, int left, int top, uint32_t colour) {
    int scale = sheet->scale;
    for (int y = 0; y < GLYPH_HEIGHT; y++)
        for (int x = 0; x < GLYPH_WIDTH; x++)
            if (has_dot(character, x, y))
                fill(&sheet->image, left + x * scale, top + y * scale, scale, scale, colour);
}

/* The text must fit. Returns the left edge of whatever follows it. */
static int draw_text(const fp_sheet *sheet, fp_text text, int left, int top, uint32_t colour) {
    for (; text.size; text = after_character(text)) {
        draw_glyph(sheet, text.data[0], left, top + ABOVE_TEXT * sheet->scale, colour);
        left += ADVANCE * sheet->scale;
    }
    return left;
}

static caption caption_of(const fp_timeline *timeline, int64_t index) {
    caption made = {0};
    snprintf(made.index, sizeof made.index, "%" PRId64, index);
    if (index < (int64_t)timeline->times.count)
        snprintf(made.time, sizeof made.time, " %.3fs", fp_timeline_seconds(timeline, index));
    return made;
}

static size_t length_of_caption(const caption *text) {
    return strlen(text->index) + strlen(text->time);
}

/* A cell also has room for the timeline's two numbers, as it may be the only one in its row. */
static int width_of_cell(const fp_sheet_labels *labels, int picture_width, int scale) {
    size_t longest = (size_t)snprintf(NULL, 0, "0 %" PRId64, labels->frames);
    for (size_t i = 0; i < labels->indices->count; i++) {
        caption text = caption_of(labels->timeline, labels->indices->at[i]);
        longest = FP_MAX(longest, length_of_caption(&text) + 1);
    }
    return FP_MAX(picture_width, width_of_text(longest, scale));
}

static int left_of(const fp_sheet *sheet, size_t position, int width) {
    int gap = GAP * sheet->scale;
    return gap + (int)position % sheet->columns * (sheet->cell_width + gap) +
           (sheet->cell_width - width) / 2;
}

static int top_of(const fp_sheet *sheet, size_t position) {
    return GAP * sheet->scale + (int)position / sheet->columns * sheet->cell_height;
}

static void draw_captions(const fp_sheet *sheet, const fp_sheet_labels *labels,
                          int picture_height) {
    for (size_t i = 0; i < labels->indices->count; i++) {
        caption text = caption_of(labels->timeline, labels->indices->at[i]);
        int left = left_of(sheet, i, width_of_text(length_of_caption(&text), sheet->scale));
        int top = top_of(sheet, i) + picture_height;
        left = draw_text(sheet, fp_text_of(text.index), left, top, INK);
        draw_text(sheet, fp_text_of(text.time), left, top, FAINT);
    }
}

/* A path that is too long loses its start, since the end tells videos apart. */
static void draw_path(const fp_sheet *sheet, fp_text path) {
    int scale = sheet->scale, left = GAP * scale;
    int top = sheet->image.height - (PATH_HEIGHT + TIMELINE_HEIGHT) * scale;
    size_t room = (size_t)((sheet->image.width - 2 * left + scale) / (ADVANCE * scale));
    size_t length = count_characters(path);
    if (length > room) {
        fp_text ellipsis = fp_text_of("...");
        left = draw_text(sheet, ellipsis, left, top, FAINT);
        for (; length > room - ellipsis.size; length--)
            path = after_character(path);
    }
    draw_text(sheet, path, left, top, INK);
}

/* Each clip is at least a pixel wide. A clip that is wide enough starts with a dark line. */
static void draw_clips(const fp_sheet *sheet, const fp_sheet_labels *labels, int top) {
    int scale = sheet->scale, left = GAP * scale, width = sheet->image.width - 2 * left;
    int height = BAND_HEIGHT * scale;
    int64_t frames = labels->frames;
    fill(&sheet->image, left, top, width, height, NO_CLIP);
    for (size_t i = 0; i < labels->clips->count; i++) {
        fp_range clip = labels->clips->at[i];
        if (clip.start >= frames)
            continue;
        int start = (int)(clip.start * width / frames);
        int length = FP_MAX((int)(FP_MIN(clip.end, frames) * width / frames) - start, 1);
        fill(&sheet->image, left + start, top, length, height, i % 2 ? ODD_CLIP : EVEN_CLIP);
        if (start && length > 2 * scale)
            fill(&sheet->image, left + start, top, scale, height, BACKGROUND);
    }
}

static void draw_timeline(const fp_sheet *sheet, const fp_sheet_labels *labels) {
    const fp_ints *indices = labels->indices;
    int64_t frames = labels->frames;
    int scale = sheet->scale, left = GAP * scale, width = sheet->image.width - 2 * left;
    int top = sheet->image.height - TIMELINE_HEIGHT * scale, mark_width = scale + 1;
    int mark_height = MARK_HEIGHT * scale;
    if (labels->clips->count) {
        mark_height -= BAND_HEIGHT * scale;
        draw_clips(sheet, labels, top + mark_height);
    } else {
        fill(&sheet->image, left, top + 3 * scale, width, (MARK_HEIGHT - 6) * scale, TRACK);
    }
    for (size_t i = 0; i < indices->count; i++)
        fill(&sheet->image,
             left + (int)(indices->at[i] * (width - mark_width) / FP_MAX(frames - 1, 1)), top,
             mark_width, mark_height, MARK);
    top += MARK_HEIGHT * scale;
    char last[24];
    snprintf(last, sizeof last, "%" PRId64, frames - 1);
    draw_text(sheet, fp_text_of("0"), left, top, FAINT);
    draw_text(sheet, fp_text_of(last), left + width - width_of_text(strlen(last), scale), top,
              FAINT);
}

bool fp_sheet_start(fp_sheet *sheet, const fp_sheet_labels *labels, const fp_image *first,
                    fp_error *error) {
    int count = (int)labels->indices->count;
    int scale = FP_MAX(2, FP_MIN(first->width, first->height) / 120), gap = GAP * scale;
    sheet->scale = scale;
    sheet->cell_width = width_of_cell(labels, first->width, scale);
    sheet->cell_height = first->height + (LABEL_HEIGHT + GAP) * scale;
    /* About twice as wide as it is high, with rows as full as they can be. */
    int rows =
        (int)fmax(1, round(sqrt(count * (double)sheet->cell_width / sheet->cell_height / 2.5)));
    sheet->columns = (count + rows - 1) / rows;
    rows = (count + sheet->columns - 1) / sheet->columns;
    size_t path_length = count_characters(labels->path);
    int path_width = width_of_text(FP_MIN(path_length, LEAST_PATH_SHOWN), scale);
    int width = gap + FP_MAX(sheet->columns * (sheet->cell_width + gap), path_width + gap);
    int height = gap + rows * sheet->cell_height + (PATH_HEIGHT + TIMELINE_HEIGHT) * scale;
    if (!fp_check_image_size(width, height, error))
        return fp_fail_in(error, "the sheet needs a smaller --size");

    size_t stride = (size_t)width * 3;
    uint8_t *pixels = (uint8_t *)fp_buffer_room(&sheet->memory, stride * (size_t)height);
    sheet->image = (fp_image){.pixels = pixels, .width = width, .height = height, .stride = stride};
    fill(&sheet->image, 0, 0, width, height, BACKGROUND);
    draw_captions(sheet, labels, first->height);
    draw_path(sheet, labels->path);
    draw_timeline(sheet, labels);
    return true;
}

void fp_sheet_place(fp_sheet *sheet, size_t position, const fp_image *picture) {
    const fp_image *image = &sheet->image;
    uint8_t *corner = image->pixels + (size_t)top_of(sheet, position) * image->stride +
                      (size_t)left_of(sheet, position, picture->width) * 3;
    for (size_t y = 0; y < (size_t)picture->height; y++)
        memcpy(corner + y * image->stride, picture->pixels + y * picture->stride,
               (size_t)picture->width * 3);
}
