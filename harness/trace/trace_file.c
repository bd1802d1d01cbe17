#include "harness/trace/trace_file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/fingerprint.h"
#include "harness/base/text.h"
#include "harness/trace/live_curve.h"
#include "harness/trace/number_map.h"
#include "harness/trace/trace_line.h"

#define FREED UINT32_MAX
#define TOO_MANY_EVENTS                                                        \
    "more than the limit of 200 million events; record a shorter trace, or "   \
    "cut it with head"
enum { MAX_LINE_BYTES = 1024, SHORTEST_EVENT_BYTES = 10 };

struct script {
    struct trace_event *events;
    size_t count;
    bool ended;
};

/* Where a block was made, to mark that event if it changes hands. */
struct origin {
    uint32_t thread, event;
};

/* A block whose address was allocated again before its own release was logged.
 */
struct displaced {
    uint64_t address, line;
    uint32_t block, by_thread;
};

struct builder {
    struct compiled_trace *trace;
    struct number_map blocks_by_address, threads_by_id; /* Threads from 1. */
    struct script *scripts;
    uint32_t *steps;
    uint64_t *block_bytes;
    struct origin *origins;
    size_t script_count, step_count, size_count, origin_count, running;
    uint64_t live_bytes, line;
    struct displaced *displaced;
    size_t displaced_count;
    struct live_curve curve;
};

static bool find_thread(struct builder *builder, uint64_t id, uint32_t *thread,
                        struct error *err)
{
    uint32_t *known = number_map_at(&builder->threads_by_id, id);
    if (!*known) {
        if (++builder->running > MAX_THREADS)
            return error_set(
                err, "more than the limit of 1,024 threads are alive at once");
        *APPEND(builder->steps, builder->step_count) =
            (uint32_t)builder->script_count;
        (void)APPEND(builder->scripts, builder->script_count);
        *known = (uint32_t)builder->script_count;
    }
    *thread = *known - 1;
    return true;
}

static void end_thread(struct builder *builder, uint32_t thread)
{
    *APPEND(builder->steps, builder->step_count) = thread;
    builder->scripts[thread].ended = true;
    builder->running--;
}

/* 0 if there is none. The thread that took the address over cannot be the one
 * that was still releasing it. */
static uint32_t take_displaced(struct builder *builder, uint32_t thread,
                               uint64_t address)
{
    for (size_t i = 0; i < builder->displaced_count; i++) {
        struct displaced *entry = &builder->displaced[i];
        if (entry->address != address || entry->by_thread == thread)
            continue;
        uint32_t block = entry->block;
        memmove(entry, entry + 1,
                (--builder->displaced_count - i) * sizeof *entry);
        return block;
    }
    return 0;
}

static bool refuse_lost_free(struct builder *builder, struct error *err)
{
    builder->line = builder->displaced->line;
    return error_set(
        err,
        "0x%" PRIx64
        " is allocated while still in use; the recording has lost a free",
        builder->displaced->address);
}

/* Sets `event->old_block`, unless the block is older than the recording. */
static bool give_up(struct builder *builder, uint32_t thread, uint64_t address,
                    struct trace_event *event, struct error *err)
{
    uint32_t block = take_displaced(builder, thread, address);
    if (!block) {
        uint32_t *known = number_map_at(&builder->blocks_by_address, address);
        block = *known;
        *known = FREED;
    }
    if (block == FREED)
        return error_set(
            err,
            "0x%" PRIx64
            " is freed twice; the program or the recording is at fault",
            address);
    builder->trace->record.skipped_frees += block == 0;
    event->old_block = block;
    builder->live_bytes -= builder->block_bytes[block];
    struct origin origin = builder->origins[block];
    if (block && origin.thread != thread)
        builder->scripts[origin.thread].events[origin.event].changes_hands = 1;
    return true;
}

static bool make_block(struct builder *builder, uint32_t thread,
                       const struct trace_line *line, struct trace_event *event,
                       struct error *err)
{
    uint32_t *known = number_map_at(&builder->blocks_by_address, line->address);
    if (*known && *known != FREED) {
        /* Each thread has at most one release that is yet to be logged. */
        if (builder->displaced_count == MAX_THREADS)
            return refuse_lost_free(builder, err);
        builder->displaced[builder->displaced_count++] =
            (struct displaced){line->address, builder->line, *known, thread};
    }
    struct trace *header = &builder->trace->header;
    *known = event->block = (uint32_t)++header->block_count;
    *APPEND(builder->block_bytes, builder->size_count) = line->bytes;
    *APPEND(builder->origins, builder->origin_count) =
        (struct origin){thread, (uint32_t)builder->scripts[thread].count};
    while (UINT64_C(1) << event->alignment_bits < line->alignment)
        event->alignment_bits++;
    builder->live_bytes += line->bytes;
    header->allocated_bytes += line->bytes;
    header->peak_live_bytes =
        GREATER(header->peak_live_bytes, builder->live_bytes);
    return true;
}

static bool add_line(struct builder *builder, const struct trace_line *line,
                     struct error *err)
{
    uint64_t fields[] = {line->thread,      line->op,    line->address,
                         line->old_address, line->bytes, line->alignment};
    builder->trace->digest =
        digest_add(builder->trace->digest, fields, sizeof fields);

    uint32_t thread = 0;
    if (!find_thread(builder, line->thread, &thread, err))
        return false;
    if (line->thread_done) {
        *number_map_at(&builder->threads_by_id, line->thread) =
            0; /* Ids are reused. */
        end_thread(builder, thread);
        return true;
    }
    uint64_t made = line->op == TRACE_FREE ? 0 : line->address;
    /* A realloc that failed left its old block alone. */
    uint64_t given_up = line->op == TRACE_FREE     ? line->address
                        : made || line->bytes == 0 ? line->old_address
                                                   : 0;
    struct trace_event event = {0};
    uint64_t live_before_bytes = builder->live_bytes;
    if ((given_up && !give_up(builder, thread, given_up, &event, err)) ||
        (made && !make_block(builder, thread, line, &event, err)))
        return false;
    event.op =
        (uint8_t)(!made                                           ? TRACE_FREE
                  : line->op == TRACE_REALLOC && !event.old_block ? TRACE_MALLOC
                                                                  : line->op);
    live_curve_add(&builder->curve, made ? made : given_up,
                   (int64_t)(builder->live_bytes - live_before_bytes));
    if (event.block || event.old_block)
        *APPEND(builder->scripts[thread].events,
                builder->scripts[thread].count) = event;
    return true;
}

static bool add_text(struct builder *builder, const char *text, bool whole,
                     struct error *err)
{
    struct trace_line line;
    if (text_foreign_form(text))
        return error_set(err, "%s", text_foreign_form(text));
    if (text_starts_with(text, TEXT_BYTE_ORDER_MARK))
        text += strlen(TEXT_BYTE_ORDER_MARK);
    if (!whole && strchr(text, '\r'))
        return error_set(err,
                         "lines end in CR alone; end each with LF or CRLF");
    if (!whole)
        return error_set(
            err, "not a line of text; give the file that record_allocs wrote");
    if (!text[strspn(text, " \t\r\n")])
        return true;
    if (++builder->trace->record.events > TRACE_MAX_EVENTS)
        return error_set(err, TOO_MANY_EVENTS);
    return trace_line_parse(&line, text, err) && add_line(builder, &line, err);
}

static bool read_lines(struct builder *builder, FILE *file, struct error *err)
{
    char text[MAX_LINE_BYTES];
    bool ok = true;
    while (ok && fgets(text, sizeof text, file)) {
        builder->line++;
        ok = add_text(builder, text,
                      strchr(text, '\n') || (*text && feof(file)), err);
    }
    if (ferror(file))
        return error_errno(err, "cannot read it");
    if (ok && builder->displaced_count > 0)
        ok = refuse_lost_free(builder, err);
    if (!ok)
        return error_prefix(err, "line %" PRIu64 ": ", builder->line);
    return builder->trace->header.block_count > 0 ||
           error_set(err, "it holds no allocations");
}

static bool write_compiled(struct builder *builder, struct error *err)
{
    struct compiled_trace *trace = builder->trace;
    struct trace_thread *threads =
        memory_new(builder->script_count, sizeof *threads);
    uint64_t events = 0;
    for (uint32_t i = 0; i < builder->script_count; i++) {
        if (!builder->scripts[i].ended)
            end_thread(builder, i);
        threads[i] = (struct trace_thread){events, builder->scripts[i].count};
        events += builder->scripts[i].count;
    }
    trace->header.thread_count = builder->script_count;
    trace->header.final_live_bytes = builder->live_bytes;
    trace->header.bytes = sizeof trace->header +
                          builder->script_count * sizeof *threads +
                          builder->step_count * sizeof *builder->steps +
                          builder->size_count * sizeof *builder->block_bytes +
                          events * sizeof(struct trace_event);

    trace->fd = memfd_create("trace", MFD_CLOEXEC);
    FILE *out = trace->fd < 0 ? NULL : fdopen(dup(trace->fd), "w");
    if (out) {
        fwrite(&trace->header, sizeof trace->header, 1, out);
        fwrite(threads, sizeof *threads, builder->script_count, out);
        fwrite(builder->steps, sizeof(uint32_t), builder->step_count, out);
        fwrite(builder->block_bytes, sizeof *builder->block_bytes,
               builder->size_count, out);
        for (size_t i = 0; i < builder->script_count; i++)
            if (builder->scripts[i].count > 0)
                fwrite(builder->scripts[i].events, sizeof(struct trace_event),
                       builder->scripts[i].count, out);
    }
    free(threads);
    bool written = out && !ferror(out);
    return (out && fclose(out) == 0 && written) ||
           error_errno(err, "cannot hold it in memory");
}

bool trace_compile(struct compiled_trace *trace, FILE *file, struct error *err)
{
    int64_t start_ns = clock_now_ns();
    *trace = (struct compiled_trace){.fd = -1};
    struct builder builder = {
        trace, .displaced = memory_new(MAX_THREADS, sizeof(struct displaced))};
    /* Block 0 stands for none. */
    (void)APPEND(builder.block_bytes, builder.size_count);
    (void)APPEND(builder.origins, builder.origin_count);
    bool ok = read_lines(&builder, file, err) && write_compiled(&builder, err);
    trace->record.threads = (int64_t)builder.script_count;
    trace->record.left_bytes = live_curve_end(&builder.curve);
    trace->record.live_data = live_curve_course(&builder.curve);
    trace->record.read_ns = clock_now_ns() - start_ns;
    for (size_t i = 0; i < builder.script_count; i++)
        free(builder.scripts[i].events);
    free(builder.scripts);
    free(builder.displaced);
    free(builder.steps);
    free(builder.block_bytes);
    free(builder.origins);
    free(builder.blocks_by_address.entries);
    free(builder.threads_by_id.entries);
    return ok;
}

/* Counting is far quicker than parsing, and takes no memory. An event has one
 * colon, and a blank line none. */
static bool has_too_many_events(FILE *file)
{
    struct stat info;
    if (fstat(fileno(file), &info) != 0 ||
        info.st_size / SHORTEST_EVENT_BYTES <= TRACE_MAX_EVENTS)
        return false;
    char chunk[1 << 16];
    size_t colons = 0, got;
    while (colons <= TRACE_MAX_EVENTS &&
           (got = fread(chunk, 1, sizeof chunk, file)) > 0 &&
           !memchr(chunk, '\0', got))
        for (size_t i = 0; i < got; i++)
            colons += chunk[i] == ':';
    rewind(file);
    return colons > TRACE_MAX_EVENTS;
}

bool trace_load(struct compiled_trace *trace, const char *path,
                struct error *err)
{
    *trace = (struct compiled_trace){.fd = -1};
    FILE *file = fopen(path, "re");
    if (!file)
        return error_errno(err, "cannot read %s", path);
    bool ok = has_too_many_events(file) ? error_set(err, TOO_MANY_EVENTS)
                                        : trace_compile(trace, file, err);
    fclose(file);
    return ok || error_prefix(err, "%s: ", path);
}
