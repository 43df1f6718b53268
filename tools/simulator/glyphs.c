#include "tools/simulator/glyphs.h"

enum {
    GLYPH_COLUMNS = 5,
    GLYPH_ROWS = 7,
    SCALE = 4,
    CELL_PIXELS = 32,
    LEFT_MARGIN = 6,
    TOP_MARGIN = 2,
};

static const char characters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ*";

/* Seven rows from the top, five pixels each, the leftmost in the highest bit. */
static const guint8 glyphs[][GLYPH_ROWS] = {
    {14, 17, 19, 21, 25, 17, 14}, {4, 12, 4, 4, 4, 4, 14},      {14, 17, 1, 2, 4, 8, 31},
    {30, 1, 1, 14, 1, 1, 30},     {2, 6, 10, 18, 31, 2, 2},     {31, 16, 30, 1, 1, 17, 14},
    {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},       {14, 17, 17, 14, 17, 17, 14},
    {14, 17, 17, 15, 1, 2, 12},   {14, 17, 17, 31, 17, 17, 17}, {30, 17, 17, 30, 17, 17, 30},
    {14, 17, 16, 16, 16, 17, 14}, {30, 17, 17, 17, 17, 17, 30}, {31, 16, 16, 30, 16, 16, 31},
    {31, 16, 16, 30, 16, 16, 16}, {14, 17, 16, 23, 17, 17, 15}, {17, 17, 17, 31, 17, 17, 17},
    {14, 4, 4, 4, 4, 4, 14},      {7, 2, 2, 2, 2, 18, 12},      {17, 18, 20, 24, 20, 18, 17},
    {16, 16, 16, 16, 16, 16, 31}, {17, 27, 21, 21, 17, 17, 17}, {17, 17, 25, 21, 19, 17, 17},
    {14, 17, 17, 17, 17, 17, 14}, {30, 17, 17, 30, 16, 16, 16}, {14, 17, 17, 17, 21, 18, 13},
    {30, 17, 17, 30, 20, 18, 17}, {15, 16, 16, 14, 1, 1, 30},   {31, 4, 4, 4, 4, 4, 4},
    {17, 17, 17, 17, 17, 17, 14}, {17, 17, 17, 17, 17, 10, 4},  {17, 17, 17, 21, 21, 21, 10},
    {17, 17, 10, 4, 10, 17, 17},  {17, 17, 10, 4, 4, 4, 4},     {31, 1, 2, 4, 8, 16, 31},
    {0, 4, 21, 14, 21, 4, 0},
};

static void draw_glyph(const guint8 rows[GLYPH_ROWS], guint8 *cell)
{
    for (guint x = 0; x < GLYPH_COLUMNS; x++) {
        guint32 column = 0;
        for (guint y = 0; y < GLYPH_ROWS; y++)
            column =
                column << SCALE | (rows[y] >> (GLYPH_COLUMNS - 1 - x) & 1) * ((1U << SCALE) - 1);
        column <<= CELL_PIXELS - GLYPH_ROWS * SCALE - TOP_MARGIN;
        for (guint repeat = 0; repeat < SCALE; repeat++)
            nt_fsn_store(cell + 4 * (LEFT_MARGIN + x * SCALE + repeat), column, 4);
    }
}

void sim_draw_serial(const NtSerial *serial, guint8 image[NT_FSN_IMAGE_BYTES])
{
    guint count = MIN(serial->len, NT_FSN_SERIAL_UNITS);
    memset(image, 0, NT_FSN_IMAGE_BYTES);
    nt_fsn_store(image, count, 2);
    nt_fsn_store(image + 2, CELL_PIXELS, 2);
    nt_fsn_store(image + 4, CELL_PIXELS, 2);
    for (guint i = 0; i < count; i++) {
        const char *known = memchr(characters, serial->chars[i], G_N_ELEMENTS(glyphs));
        if (known)
            draw_glyph(glyphs[known - characters],
                       image + NT_FSN_IMAGE_STRIP_AT + 4 * CELL_PIXELS * i);
    }
}
