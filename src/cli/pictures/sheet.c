#include "cli/pictures/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Lengths are in units of the sheet's scale. */
enum {
    GAP = 4,
    DIGIT_WIDTH = 5,
    DIGIT_HEIGHT = 7,
    ADVANCE = 6,
    LABEL_HEIGHT = DIGIT_HEIGHT + 2 * 2
};
enum { MARK_HEIGHT = 10, TIMELINE_HEIGHT = MARK_HEIGHT + LABEL_HEIGHT + GAP };
enum { BACKGROUND = 0x1c1c1e, INK = 0xf2f2f2, FAINT = 0x9a9aa0, TRACK = 0x55555a, MARK = 0xffb020 };

static void fill(const fp_image *image, int left, int top, int width, int height, uint32_t colour) {
    const uint8_t rgb[] = {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour};
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            memcpy(image->pixels + (size_t)y * image->stride + (size_t)x * 3, rgb, 3);
}

static int width_of_number(int64_t number, int scale) {
    return (snprintf(NULL, 0, "%" PRId64, number) * ADVANCE - 1) * scale;
}

static void draw_number(const fp_sheet *sheet, int64_t number, int left, int top, uint32_t colour) {
    static const uint8_t glyphs[10][DIGIT_HEIGHT] = {
        {14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},  {14, 17, 1, 2, 4, 8, 31},
        {30, 1, 1, 14, 1, 1, 30},     {2, 6, 10, 18, 31, 2, 2}, {31, 16, 30, 1, 1, 17, 14},
        {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},   {14, 17, 17, 14, 17, 17, 14},
        {14, 17, 17, 15, 1, 2, 12},
    };
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRId64, number), scale = sheet->scale;
    for (int i = 0; i < count; i++)
        for (int y = 0; y < DIGIT_HEIGHT; y++)
            for (int x = 0; x < DIGIT_WIDTH; x++)
                if (glyphs[digits[i] - '0'][y] >> (DIGIT_WIDTH - 1 - x) & 1)
                    fill(&sheet->image, left + (i * ADVANCE + x) * scale, top + y * scale, scale,
                         scale, colour);
}

static int left_of(const fp_sheet *sheet, size_t position, int width) {
    int gap = GAP * sheet->scale;
    return gap + (int)position % sheet->columns * (sheet->cell_width + gap) +
           (sheet->cell_width - width) / 2;
}

static int top_of(const fp_sheet *sheet, size_t position) {
    return GAP * sheet->scale + (int)position / sheet->columns * sheet->cell_height;
}

static void draw_timeline(const fp_sheet *sheet, const fp_ints *indices, int64_t frames) {
    int scale = sheet->scale, left = GAP * scale, width = sheet->image.width - 2 * left;
    int top = sheet->image.height - TIMELINE_HEIGHT * scale, mark_width = scale + 1;
    fill(&sheet->image, left, top + 3 * scale, width, (MARK_HEIGHT - 6) * scale, TRACK);
    for (size_t i = 0; i < indices->count; i++)
        fill(&sheet->image,
             left + (int)(indices->at[i] * (width - mark_width) / FP_MAX(frames - 1, 1)), top,
             mark_width, MARK_HEIGHT * scale, MARK);
    top += (MARK_HEIGHT + 2) * scale;
    draw_number(sheet, 0, left, top, FAINT);
    draw_number(sheet, frames - 1, left + width - width_of_number(frames - 1, scale), top, FAINT);
}

bool fp_sheet_start(fp_sheet *sheet, const fp_ints *indices, int64_t frames, const fp_image *first,
                    fp_error *error) {
    int count = (int)indices->count;
    int scale = sheet->scale = FP_MAX(2, FP_MIN(first->width, first->height) / 120),
        gap = GAP * scale;
    sheet->cell_width = FP_MAX(first->width, width_of_number(frames, scale) + 2 * ADVANCE * scale);
    sheet->cell_height = first->height + (LABEL_HEIGHT + GAP) * scale;
    /* About twice as wide as it is high, with rows as full as they can be. */
    int rows =
        (int)fmax(1, round(sqrt(count * (double)sheet->cell_width / sheet->cell_height / 2.5)));
    sheet->columns = (count + rows - 1) / rows;
    rows = (count + sheet->columns - 1) / sheet->columns;
    int width = gap + sheet->columns * (sheet->cell_width + gap),
        height = gap + rows * sheet->cell_height + TIMELINE_HEIGHT * scale;
    if (!fp_check_image_size(width, height, error))
        return fp_fail_in(error, "the sheet needs a smaller --size");

    size_t stride = (size_t)width * 3;
    sheet->image = (fp_image){(uint8_t *)fp_buffer_room(&sheet->memory, stride * (size_t)height),
                              width, height, stride};
    fill(&sheet->image, 0, 0, width, height, BACKGROUND);
    for (size_t i = 0; i < indices->count; i++)
        draw_number(sheet, indices->at[i],
                    left_of(sheet, i, width_of_number(indices->at[i], scale)),
                    top_of(sheet, i) + first->height + 2 * scale, INK);
    draw_timeline(sheet, indices, frames);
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
