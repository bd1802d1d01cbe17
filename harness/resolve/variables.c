#include "harness/resolve/variables.h"

#include <ctype.h>

#include "allocators/catalog.h"
#include "harness/base/suggest.h"

const struct known_allocator *variables_owner(const struct allocator *allocator)
{
    const struct known_allocator *known = allocator->spec.known;
    if (known != &allocator_by_path || !allocator->family ||
        !catalog_find(allocator->family))
        return known;
    return catalog_find(allocator->family);
}

static bool check_value(const struct variable *variable, const char *value,
                        struct error *err)
{
    char *end;
    (void)strtoull(value, &end, 0);
    bool is_number = isdigit((unsigned char)*value) && !*end;
    bool is_size = isdigit((unsigned char)*value) && strchr("kKmMgG", *end) &&
                   (!*end || !end[1]);
    if (variable->kind == VARIABLE_NUMBER && !is_number)
        return error_set(err,
                         "the library would misread %s=%s; give a plain number",
                         variable->name, value);
    if (variable->kind == VARIABLE_SIZE && !is_size)
        return error_set(
            err, "the library would ignore %s=%s; write a size as in 20M",
            variable->name, value);
    uint64_t is_meant_on = 0;
    struct error unused;
    bool is_switch = units_parse_switch(value, &is_meant_on, &unused);
    if (variable->kind == VARIABLE_FLAG &&
        (!*value || (is_switch && !is_meant_on)))
        return error_set(err,
                         "the library takes %s as on whatever its value; to "
                         "have it off, leave it out",
                         variable->name);
    if (variable->kind == VARIABLE_SWITCH &&
        (!is_switch || (strchr("tTyY1", *value) != NULL) != is_meant_on))
        return error_set(err, "the library would misread %s=%s; write 1 or 0",
                         variable->name, value);
    return true;
}

/* One NAME=VALUE of a variable that holds several. */
static bool check_joined_item(const struct setting_syntax *syntax, char *item,
                              struct error *err)
{
    char *value = item, *name = strsep(&value, syntax->assign);
    struct suggestion nearest = {name};
    struct words known = {0};
    const struct param *found = NULL;
    for (const struct param *param = syntax->params; param->name; param++) {
        words_add(&known, "%s%s", syntax->key_prefix, param->name);
        suggest_offer(&nearest, known.items[known.count - 1]);
        if (text_equal(name, known.items[known.count - 1]))
            found = param;
    }
    bool ok = true;
    if (found) {
        ok = check_value(&(struct variable){name, VARIABLE_NUMBER},
                         value ? value : "", err) &&
             (param_check(found, strtoull(value ? value : "", NULL, 0), err) ||
              error_prefix(err, "%s: ", name));
    } else if (nearest.name || (text_starts_with(name, syntax->key_prefix) &&
                                !text_equal(name, syntax->unlisted_name))) {
        error_set(err, "the library would ignore '%s' in %s", name,
                  syntax->variable);
        ok = suggest_in_error(&nearest, err);
    }
    words_free(&known);
    return ok;
}

static bool check_read_variable(const struct known_allocator *reader,
                                const char *assignment, struct error *err)
{
    const struct variable *variable = catalog_variable(reader, assignment);
    const struct setting_syntax *syntax = &reader->settings;
    const char *value = strchr(assignment, '=') + 1;
    if (!variable)
        return true; /* The library is asked. */
    if (syntax->style != SETTINGS_JOINED ||
        !text_equal(variable->name, syntax->variable))
        return check_value(variable, value, err);

    struct words items = {0};
    words_split(&items, value, syntax->separator);
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = check_joined_item(syntax, items.items[i], err);
    words_free(&items);
    return ok;
}

static bool check_unread_variable(struct allocator *allocator,
                                  const char *assignment, struct error *err)
{
    struct brief name =
        brief_format("%.*s", (int)strcspn(assignment, "="), assignment);
    const struct known_allocator *owner = variables_owner(allocator);
    struct suggestion nearest = {name.text};
    for (const struct variable *row = owner->variable_list; row && row->name;
         row++)
        suggest_offer(&nearest, row->name);
    if (owner->settings.style == SETTINGS_JOINED)
        suggest_offer(&nearest, owner->settings.variable);
    if (nearest.name) {
        error_set(err, "%s does not read %s", owner->name, name.text);
        return suggest_in_error(&nearest, err);
    }
    if (catalog_namespace_of(assignment))
        words_add(&allocator->doubts,
                  "%s is no setting that gcbench knows of any allocator, so it "
                  "may have had no effect",
                  name.text);
    return true;
}

bool variables_check(struct allocator *allocator, struct error *err)
{
    const struct known_allocator *owner = variables_owner(allocator);
    for (size_t i = 0; i < allocator->spec.env.count; i++) {
        const char *assignment = allocator->spec.env.items[i];
        const struct known_allocator *reader = catalog_reader_of(assignment);
        if (!(reader ? check_read_variable(reader, assignment, err)
                     : check_unread_variable(allocator, assignment, err)))
            return false;
        /* An unknown library may be built from any of them, or pass calls on.
         */
        if (!reader || reader == owner || owner == &allocator_by_path)
            continue;
        /* A collector works beside a malloc, and glibc has more than malloc's
         * tunables. */
        bool is_displaced =
            reader->backend->serves_malloc && owner->backend->serves_malloc &&
            !(reader->is_libc &&
              text_starts_with(assignment, reader->settings.variable));
        error_set(
            err,
            "%.*s is %s's, and %s does not read it; leave it out, or name %s",
            (int)strcspn(assignment, "="), assignment, reader->name,
            owner->name, reader->name);
        if (is_displaced)
            return false;
        words_add(&allocator->doubts, "%s", err->text);
        *err->text = '\0';
    }
    return true;
}
