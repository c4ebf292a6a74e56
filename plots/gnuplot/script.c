#include "plots/gnuplot/script.h"

#include "model/base/array.h"
#include "model/base/printable.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOL_PX = 40, SYMBOL_GAP_PX = 10, ENTRY_GAP_PX = 24, PDF_PX_PER_INCH = 216 };
enum { TITLE_FONT_PX = FONT_PX + 4, TITLE_WIDTH_PX = 1400, TITLE_BYTES = 256 };

static const char *const ENDINGS[] = {[PLOT_PNG] = "png", [PLOT_SVG] = "svg", [PLOT_PDF] = "pdf", [PLOT_SCRIPT] = "gp"};

bool plot_format_of(const char *path, enum plot_format *format, struct error *error)
{
    *format = PLOT_TERMINAL;
    if (strcmp(path, "-") == 0) return true;
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(ENDINGS); i++) {
        if (strcasecmp(dot + 1, ENDINGS[i]) != 0) continue;
        *format = (enum plot_format)i;
        return true;
    }
    return fail_usage(error, "%s: a plot's name ends in .png, .svg, .pdf or .gp, or is - for the terminal", path);
}

/* The terminals differ in their units and in how they name a bold font. `pt` and `dot` even out the sizes. */
static void write_terminals(struct script *script)
{
    const struct picture_frame *frame = &script->frame;
    fprintf(script->text,
            "# Drawn by sim. Run `gnuplot FILE > plot.svg`, or `gnuplot -e \"format='png'\" FILE > plot.png`,\n"
            "# or the same with pdf.\n"
            "if (!exists(\"format\")) format = \"%s\"\n"
            "set encoding utf8\n"
            "pt = format eq \"svg\" ? 0.5 : 1\n"
            "family = \"Helvetica\"; bold = family . (format eq \"svg\" ? \" Bold\" : \":Bold\")\n"
            "Font(name, px) = sprintf(\"%%s,%%g\", name, px * pt); usual = Font(family, %d)\n",
            ENDINGS[script->format == PLOT_SCRIPT ? PLOT_SVG : script->format], FONT_PX);
    const char *common = "noenhanced font usual background \"white\"";
    fprintf(script->text,
            "if (format eq \"png\") { dot = 2; set terminal pngcairo size %d,%d fontscale 0.75 linewidth 2 "
            "dashlength 3 %s }\n"
            "if (format eq \"svg\") { dot = 0.8; set terminal svg size %d,%d dashlength 1.5 %s }\n"
            "if (format eq \"pdf\") { dot = 0.7; set terminal pdfcairo size %.3f,%.3f fontscale 0.25 linewidth 1.3 "
            "dashlength 1.5 %s }\n",
            frame->width, frame->height, common, frame->width / 2, frame->height / 2, common,
            (double)frame->width / PDF_PX_PER_INCH, (double)frame->height / PDF_PX_PER_INCH, common);
}

/* gnuplot copies `&#x` and `]]>` into an SVG as they are, and later versions expand `\U+`. */
static bool starts_markup(const char *text)
{
    return strncmp(text, "&#", 2) == 0 || strncmp(text, "]>", 2) == 0 || strncmp(text, "\\U+", 3) == 0;
}

/* U+FFFE and U+FFFF are valid in UTF-8, but not in XML. */
static bool starts_noncharacter(const char *text)
{
    return strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0;
}

/* Commands in backticks and macros are expanded before escapes are, so neither survives being written in octal. After
 * a leading 0 gnuplot reads four digits. */
static void quote(struct script *script, const char *text, const char *percent)
{
    char printable[512];
    fputc('"', script->text);
    for (const char *at = text_printable(text, printable, sizeof printable); *at; at++) {
        if (starts_noncharacter(at)) {
            fputc('?', script->text);
            at += 2;
        } else if (*at == '%') {
            fputs(percent, script->text);
        } else {
            fprintf(script->text, strchr("\"'`\\@$#;{}", *at) ? "\\%04o" : "%c", *at);
            if (starts_markup(at)) fputs("\u200b", script->text); /* a space of no width */
        }
    }
    fputc('"', script->text);
}

void script_quote_tick(struct script *script, const char *text)
{
    quote(script, text, "%%");
}

void script_label(struct script *script, const char *text, double x, double y, struct text_style style)
{
    fputs("set label ", script->text);
    quote(script, text, "%");
    fprintf(script->text, " at screen X(%.1f), Y(%.1f) %s front font Font(%s, %d) textcolor rgb 0x%06x\n", x, y,
            style.align, style.bold ? "bold" : "family", style.size_px, style.rgb);
}

void script_upright_label(struct script *script, const char *text, int x)
{
    fputs("set label ", script->text);
    quote(script, text, "%");
    fprintf(script->text, " at screen X(%d), graph 0.5 center rotate by 90 textcolor rgb 0x%06x\n", x, INK);
}

/* Where a title's second line begins: after the last space that fits the narrowest picture. 0 where one line will do.
 */
static size_t title_break(const char *title)
{
    char line[TITLE_BYTES];
    snprintf(line, sizeof line, "%s", title);
    if (text_width_px(line, TITLE_FONT_PX) <= TITLE_WIDTH_PX) return 0;
    for (char *space; (space = strrchr(line, ' '));) {
        *space = '\0';
        if (text_width_px(line, TITLE_FONT_PX) <= TITLE_WIDTH_PX) return (size_t)(space - line) + 1;
    }
    return 0;
}

/* Returns where the title ends. With `write` false, it only measures. */
static int place_title(struct script *script, const char *title, bool write)
{
    if (!title || !*title) return MARGIN_PX;
    char first[TITLE_BYTES], fitted[TITLE_BYTES];
    size_t second = title_break(title);
    snprintf(first, sizeof first, "%.*s", (int)(second ? second - 1 : sizeof first - 1), title);
    const char *lines[] = {first, title + second};
    for (int i = 0; write && i <= (second > 0); i++) {
        text_fitted(lines[i], script->frame.width - 2 * MARGIN_PX, TITLE_FONT_PX, fitted, sizeof fitted);
        script_label(script, fitted, MARGIN_PX, MARGIN_PX + (i + 0.5) * LINE_PX,
                     (struct text_style){"left", TITLE_FONT_PX, true, INK});
    }
    return MARGIN_PX + (second ? 2 : 1) * LINE_PX + 8;
}

void script_add_to_legend(struct script *script, const char *label, unsigned rgb, enum legend_symbol symbol,
                          int point_type)
{
    struct legend_entry *entry = &script->legend[script->legend_count++];
    *entry = (struct legend_entry){"", rgb, symbol, point_type};
    text_printable(label, entry->label, sizeof entry->label);
}

static void write_symbol(struct script *script, const struct legend_entry *entry, double x, double y)
{
    double half = entry->symbol == SYMBOL_BOX ? 11 : 2.5;
    if (entry->symbol == SYMBOL_BOX || entry->symbol == SYMBOL_BAR)
        fprintf(script->text,
                "set object rectangle from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) front noclip "
                "fillcolor rgb 0x%06x fillstyle solid noborder\n",
                x, y - half, x + SYMBOL_PX, y + half, entry->rgb);
    if (entry->symbol == SYMBOL_LINE || entry->symbol == SYMBOL_DASHES)
        fprintf(script->text,
                "set arrow from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) nohead linecolor rgb 0x%06x %s\n", x,
                y, x + SYMBOL_PX, y, entry->rgb, entry->symbol == SYMBOL_LINE ? "linewidth 2" : "dashtype (6,5)");
    if (entry->point_type)
        fprintf(script->text,
                "set label \"\" at screen X(%.1f), Y(%.1f) point pointtype %d pointsize dot*%d linewidth 1.5 "
                "linecolor rgb 0x%06x\n",
                x + SYMBOL_PX / 2.0, y, entry->point_type, entry->symbol == SYMBOL_RING ? 2 : 1, entry->rgb);
}

/* The entries flow like words, from the plot's left edge. Returns where they end. With `write` false, it only measures.
 */
static int place_legend(struct script *script, bool write)
{
    const struct picture_frame *frame = &script->frame;
    int top = frame->bottom + frame->axis_height;
    double x = frame->left;
    for (const struct legend_entry *entry = script->legend; entry < script->legend + script->legend_count; entry++) {
        double width = SYMBOL_PX + SYMBOL_GAP_PX + text_width_px(entry->label, FONT_PX);
        if (x > frame->left && x + width > frame->width) x = frame->left, top += LINE_PX;
        if (write) {
            char fitted[sizeof entry->label];
            double label_x = x + SYMBOL_PX + SYMBOL_GAP_PX, y = top + LINE_PX / 2.0;
            write_symbol(script, entry, x, y);
            text_fitted(entry->label, frame->width - label_x + 1, FONT_PX, fitted, sizeof fitted);
            script_label(script, fitted, label_x, y, (struct text_style){"left", FONT_PX, false, INK});
        }
        x += width + ENTRY_GAP_PX;
    }
    return top + LINE_PX;
}

bool script_open(struct script *script, const struct picture_frame *wanted, struct error *error)
{
    struct picture_frame *frame = &script->frame;
    *frame = *wanted;
    frame->top = place_title(script, frame->title, false) + frame->headroom;
    frame->bottom = frame->top + frame->plot_height;
    frame->height = place_legend(script, false) + MARGIN_PX / 2 + (frame->footnote ? LINE_PX : 0);
    frame->height += frame->height % 2;
    script->text = open_memstream(&script->bytes, &script->length);
    if (!script->text) return fail_memory(error);
    write_terminals(script);
    fprintf(script->text,
            "X(px) = px / %d.0\n"
            "Y(px) = 1 - px / %d.0\n"
            "set lmargin at screen X(%d); set rmargin at screen X(%d)\n"
            "set tmargin at screen Y(%d); set bmargin at screen Y(%d)\n"
            "set tics out nomirror scale 0.5 textcolor rgb 0x%06x\n"
            "set xtics offset 0, (format eq \"svg\" ? 0.45 : 0.2)\n"
            "unset key\n",
            frame->width, frame->height, frame->left, frame->right, frame->top, frame->bottom, INK);
    place_title(script, frame->title, true);
    script_label(script, frame->x_name, (frame->left + frame->right) / 2.0,
                 frame->bottom + frame->axis_height - FONT_PX - 4, (struct text_style){"center", FONT_PX, false, INK});
    if (frame->y_name) script_upright_label(script, frame->y_name, MARGIN_PX + FONT_PX / 2);
    place_legend(script, true);
    if (frame->footnote)
        script_label(script, frame->footnote, frame->left, frame->height - (MARGIN_PX + LINE_PX) / 2.0,
                     (struct text_style){"left", SMALL_FONT_PX, false, FAINT_INK});
    return true;
}

bool script_finish(struct script *script, struct error *error)
{
    static const char *const TRAILERS[] = {[PLOT_PNG] = "IEND", [PLOT_SVG] = "</svg>", [PLOT_PDF] = "%%EOF"};
    struct error cause = {0};
    bool ok = !ferror(script->text);
    ok = (fclose(script->text) == 0 && ok && script->bytes) || fail_memory(error);
    if (ok && script->format == PLOT_SCRIPT)
        fputs(script->bytes, script->out);
    else if (ok && !script->gnuplot(script->bytes, TRAILERS[script->format], script->out, &cause))
        ok = fail(error,
                  "%s; install gnuplot 5.2 or later (package gnuplot-nox on Debian and Ubuntu), or plot to a .gp file "
                  "or to -",
                  cause.message);
    free(script->bytes);
    return ok;
}

static double byte_width_em(unsigned char byte)
{
    if (byte >= 0x80) return byte >= 0xe0 ? 1 : byte >= 0xc0 ? 0.65 : 0;
    if (strchr(" .,:;'|fijlI/-", byte)) return 0.32;
    if (strchr("!()[]rt", byte)) return 0.4;
    if (isdigit(byte) || strchr("abdeghnopqu", byte)) return 0.63;
    if (strchr("mwMW@%", byte)) return 0.95;
    return isupper(byte) || strchr("<>=+&#", byte) ? 0.72 : 0.55;
}

double text_width_px(const char *text, int size_px)
{
    double em = 0;
    for (; *text; text++) em += byte_width_em((unsigned char)*text);
    return em * size_px;
}

const char *text_fitted(const char *text, double width_px, int size_px, char *buffer, size_t size)
{
    text_printable(text, buffer, size);
    for (size = strlen(buffer); size > 4 && text_width_px(buffer, size_px) > width_px; size--)
        text_printable(text, buffer, size);
    return buffer;
}

unsigned ink_on(unsigned rgb)
{
    double luma = 0.299 * (rgb >> 16) + 0.587 * (rgb >> 8 & 0xff) + 0.114 * (rgb & 0xff);
    return luma > 130 ? 0x000000 : WHITE;
}
