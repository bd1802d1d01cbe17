#include "harness/process/records.h"

#include <string.h>

#include "harness/base/clock.h"
#include "harness/base/record.h"
#include "harness/base/text.h"
#include "harness/process/collector_events.h"
#include "harness/process/fields.h"
#include "harness/process/iteration_records.h"

enum { MAX_VITALS = 100000, MAX_IDLE_RECORDS = 1000000 };

static bool check_protocol(const char *version, struct error *err)
{
    return strtol(version, NULL, 10) == RECORD_PROTOCOL ||
           error_set(err,
                     "it speaks version %.20s of the protocol, and this "
                     "gcbench version %d; use releases that match",
                     version, RECORD_PROTOCOL);
}

/* False if it is none of these. */
static bool take_own_fact(struct intake *intake, const char *name,
                          const char *value)
{
    const struct {
        const char *name;
        char **text;
        int64_t *number;
    } facts[] = {{"backend", &intake->backend},
                 {"family", &intake->family},
                 {"libc", &intake->libc},
                 {"shared", &intake->shared},
                 {"linked_malloc", &intake->linked_malloc},
                 {"needs_library", &intake->needs_library},
                 {"entries", &intake->entries},
                 {"linked_collector", &intake->linked_collector},
                 {"needs_restart", .number = &intake->needs_restart},
                 {"has_collector", .number = &intake->has_collector},
                 {"has_lost_pauses", .number = &intake->has_lost_pauses},
                 {"met_exhaustion", .number = &intake->met_exhaustion},
                 {"other_user", &intake->other_user},
                 {"mailbox", &intake->mailbox},
                 {"served_starts", .number = &intake->served_starts},
                 {"unserved_starts", .number = &intake->unserved_starts},
                 {"datagrams", .number = &intake->datagrams},
                 {"temporary", .number = &intake->temporary},
                 {"unreaped", .number = &intake->unreaped}};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (strcmp(name, facts[i].name) != 0)
            continue;
        if (facts[i].text)
            text_replace(facts[i].text, value);
        if (facts[i].number)
            *facts[i].number = (uint32_t)strtoul(value, NULL, 10);
        return true;
    }
    return false;
}

static bool take_facts(struct intake *intake, char *fields, struct error *err)
{
    const char *name, *value;
    while (fields_next(&fields, &name, &value)) {
        if (strcmp(name, "protocol") == 0 && !check_protocol(value, err))
            return false;
        if (strcmp(name, "protocol") == 0 || take_own_fact(intake, name, value))
            continue;
        if (strcmp(name, "pid") == 0)
            intake->pid = (pid_t)strtol(value, NULL, 10);
        else if (strcmp(name, "tree") == 0)
            intake->tree = (pid_t)strtol(value, NULL, 10);
        else if (strcmp(name, "command_status") == 0)
            intake->command_status = (int)strtol(value, NULL, 10);
        else if (strcmp(name, "sampled") == 0)
            intake->sampled = strcmp(value, "1") == 0;
        else if (!shape_set(&allocator_shape, &intake->allocator, name, value,
                            err))
            return false;
    }
    return true;
}

static bool take_settings(struct intake *intake, char *fields,
                          struct error *err)
{
    const char *name, *value;
    if (!intake->allocator.effective)
        intake->allocator.effective = json_object();
    while (fields_next(&fields, &name, &value))
        json_object_set_new(intake->allocator.effective, name,
                            shape_json_text(value));
    return fields_have_room(json_object_size(intake->allocator.effective),
                            FIELDS_MAX_NAMED, err);
}

static bool take_traits(struct intake *intake, char *fields, struct error *err)
{
    return fields_fill(&declaration_shape, &intake->declaration, fields, err);
}

static bool take_key(struct intake *intake, char *fields, struct error *err)
{
    struct declaration *all = &intake->declaration;
    struct declared_key *key =
        APPEND_SHAPED(declared_key_shape, all->keys, all->key_count);
    return fields_have_room(all->key_count, FIELDS_MAX_NAMED, err) &&
           fields_fill(&declared_key_shape, key, fields, err) &&
           shape_check(&declared_key_shape, key, err);
}

static bool take_tuning(struct intake *intake, char *fields, struct error *err)
{
    struct declaration *all = &intake->declaration;
    struct declared_tuning *tuning =
        APPEND_SHAPED(declared_tuning_shape, all->tunings, all->tuning_count);
    return fields_have_room(all->tuning_count, FIELDS_MAX_NAMED, err) &&
           fields_fill(&declared_tuning_shape, tuning, fields, err) &&
           shape_check(&declared_tuning_shape, tuning, err);
}

static bool take_fork(struct intake *intake, char *fields, struct error *err)
{
    enum status status = intake->fork.status;
    bool ok = fields_fill(&fork_shape, &intake->fork, fields, err);
    if (intake->fork.status == status)
        return ok;
    intake->fork.status = status;
    return error_set(err, "status: only a 'fail' record sets it");
}

/* The message comes last, and may hold tabs of its own. */
static bool take_failure(struct intake *intake, char *fields, struct error *err)
{
    struct fork *fork = &intake->fork;
    if (fork->status != STATUS_OK)
        return true;
    const char *name, *status;
    if (!fields_next(&fields, &name, &status) || strcmp(name, "status") != 0 ||
        !fields || !text_starts_with(fields, "message="))
        return error_set(err, "expected a status and a message");
    intake->refused = strcmp(status, "refused") == 0;
    if (!shape_set(&fork_shape, fork, name,
                   intake->refused ? "crashed" : status, err))
        return false;
    if (fork->status == STATUS_OK || fork->status == STATUS_INTERRUPTED) {
        fork->status = STATUS_OK;
        return error_set(err, "status: '%s' is no failure", status);
    }
    text_replace(&fork->message, fields + strlen("message="));
    return true;
}

/* A process sends the clock's own reading, which may pass 2^53 on a machine
 * that has been up for months. Takes it off the front of a record. */
static bool take_moment(const struct intake *intake, char **fields,
                        int64_t *at_ns, struct error *err)
{
    const char *name, *value;
    if (!fields_next(fields, &name, &value) || strcmp(name, "at_ns") != 0)
        return error_set(err, "at_ns: expected it first");
    int64_t clock_ns = strtoll(value, NULL, 10);
    if (clock_ns < intake->start_ns || clock_ns > clock_now_ns() ||
        clock_ns - intake->start_ns > (int64_t)MAX_EXACT_INTEGER)
        return error_set(err, "at_ns: expected a reading of CLOCK_MONOTONIC");
    *at_ns = clock_ns - intake->start_ns;
    return true;
}

static bool take_pause(struct intake *intake, char *fields, struct error *err)
{
    struct pause pause;
    shape_init(&pause_shape, &pause);
    if (!take_moment(intake, &fields, &pause.at_ns, err) ||
        !fields_fill(&pause_shape, &pause, fields, err) ||
        !shape_check(&pause_shape, &pause, err))
        return false;
    if (pause.at_ns < intake->last_pause_end_ns)
        return error_set(err, "it starts before the last one has ended");
    intake->last_pause_end_ns = pause.at_ns + GREATER(pause.duration_ns, 1);
    if (intake->last_pause_end_ns > clock_now_ns() - intake->start_ns)
        return error_set(err, "it ends in the future");
    intake_pause(intake, &pause);
    return true;
}

/* From the launcher, which passes on those of all the program's processes. */
static bool take_programs_pause(struct intake *intake, char *fields,
                                struct error *err)
{
    struct collector_event event = {0};
    if (!fields_take_figures(fields,
                             (int64_t *[]){&event.start_ns, &event.duration_ns,
                                           &event.collections,
                                           &event.heap_bytes, NULL},
                             err))
        return false;
    event.duration_ns = LESSER(event.duration_ns, 60 * MINUTE_NS);
    event.collections = LESSER(event.collections, INT32_MAX);
    event.heap_bytes = LESSER(event.heap_bytes, (int64_t)MAX_EXACT_INTEGER);
    collector_events_add(intake, event);
    return true;
}

static bool take_vitals(struct intake *intake, char *fields, struct error *err)
{
    struct fork *fork = &intake->fork;
    if (!fields_have_room(fork->vitals_count, MAX_VITALS, err))
        return false;
    struct vitals *vitals =
        APPEND_SHAPED(vitals_shape, fork->vitals, fork->vitals_count);
    return take_moment(intake, &fields, &vitals->at_ns, err) &&
           fields_fill(&vitals_shape, vitals, fields, err);
}

static bool take_more_vitals(struct intake *intake, char *fields,
                             struct error *err)
{
    struct fork *fork = &intake->fork;
    if (fork->vitals_count == 0)
        return error_set(err, "no vitals record came before it");
    return fields_fill(&vitals_shape, &fork->vitals[fork->vitals_count - 1],
                       fields, err);
}

static bool take_holder(struct intake *intake, char *fields, struct error *err)
{
    struct fork *fork = &intake->fork;
    struct holder holder;
    bool ok = fields_fill(&holder_shape, shape_init(&holder_shape, &holder),
                          fields, err);
    for (size_t i = 0; i < fork->holder_count; i++) {
        if (text_equal(fork->holders[i].name, holder.name)) {
            fork->holders[i].live_bytes = holder.live_bytes;
            free(holder.name);
            return ok;
        }
    }
    holder.first_bytes = holder.live_bytes;
    *APPEND(fork->holders, fork->holder_count) = holder;
    return ok && fields_have_room(fork->holder_count, FIELDS_MAX_NAMED, err);
}

static bool take_call_count(struct intake *intake, char *fields,
                            struct error *err)
{
    (void)err;
    const char *name, *value;
    while (fields_next(&fields, &name, &value)) {
        int64_t *sum = strcmp(name, "calls") == 0 ? &intake->malloc_calls
                                                  : &intake->malloc_bytes;
        int64_t count = strtoll(value, NULL, 10);
        if (count > 0)
            *sum += LESSER(count, (int64_t)MAX_EXACT_INTEGER - *sum);
    }
    return true;
}

static bool take_doubt(struct intake *intake, char *fields, struct error *err)
{
    const char *name, *code;
    if (!fields_next(&fields, &name, &code) || strcmp(name, "code") != 0 ||
        !fields || !text_starts_with(fields, "message="))
        return error_set(err, "expected a code and a message");
    intake_doubt(intake, code, "%s", fields + strlen("message="));
    return fields_have_room(intake->doubts.count, FIELDS_MAX_NAMED, err);
}

static bool take_measuring(struct intake *intake, char *fields,
                           struct error *err)
{
    (void)fields;
    (void)err;
    intake->part = INTAKE_MEASURING;
    if (intake->fork.iteration_count > 0) /* They were warm-up. */
        intake->highest_rss_bytes = UNKNOWN;
    return true;
}

static bool take_record(struct intake *intake, const char *kind, char *fields,
                        struct error *err)
{
    /* A kind that ends in '+' adds to the item that the plain kind began. */
    static const struct record_taker takers[] = {
        {"pause", take_pause},         {"paused", take_programs_pause},
        {"fork", take_fork},           {"hello", take_facts},
        {"fact", take_facts},          {"setting", take_settings},
        {"traits", take_traits},       {"key", take_key},
        {"tuning", take_tuning},       {"vitals", take_vitals},
        {"vitals+", take_more_vitals}, {"holder", take_holder},
        {"fail", take_failure},        {"doubt", take_doubt},
        {"calls", take_call_count},    {"measuring", take_measuring},
    };
    for (size_t i = 0; i < COUNT_OF(takers); i++)
        if (strcmp(kind, takers[i].kind) == 0)
            return takers[i].take(intake, fields, err);
    for (const struct record_taker *at = iteration_record_takers; at->kind;
         at++)
        if (strcmp(kind, at->kind) == 0)
            return at->take(intake, fields, err);
    if (strcmp(kind, "verifying") == 0)
        intake->verifying = true;
    else if (strcmp(kind, "verified") == 0)
        intake->verifying = false;
    else if (strcmp(kind, "measured") == 0)
        intake->part = INTAKE_MEASURED;
    else if (strcmp(kind, "witness") == 0)
        intake->witnessed = true;
    else if (strcmp(kind, "done") == 0)
        intake->done = true;
    else
        return error_set(err, "no such kind of record");
    return true;
}

static bool check_flood(struct intake *intake, const char *kind,
                        struct error *err)
{
    static const char *const signs_of_work[] = {
        "iteration", "pause", "vitals", "verified", "witness", "paused"};
    for (size_t i = 0; i < COUNT_OF(signs_of_work); i++)
        if (strcmp(kind, signs_of_work[i]) == 0)
            intake->idle_records = 0;
    return ++intake->idle_records <= MAX_IDLE_RECORDS ||
           error_set(err, "a million records came with no work between them");
}

void records_take(struct intake *intake, char *line)
{
    if (intake->damaged)
        return;
    struct error err;
    bool fits = strlen(line) < RECORD_MAX_BYTES ||
                error_set(&err, "it is longer than %d bytes", RECORD_MAX_BYTES);
    const char *kind = strsep(&line, "\t");
    if (fits && check_flood(intake, kind, &err) &&
        take_record(intake, kind, line, &err))
        return;
    intake->damaged = true;
    intake_fail(intake, STATUS_INVALID, "its '%.40s' record is wrong: %s", kind,
                err.text);
}
