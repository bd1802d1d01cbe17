/* What the loader knows of one loaded file. */
#ifndef GCBENCH_WITNESS_IMAGE_H
#define GCBENCH_WITNESS_IMAGE_H

#include "allocators/proof.h"

/* Where a loaded file keeps the address of a function that it calls. */
struct reference {
    const char *name;
    any_function *slot;
    bool is_jump; /* Its value may not be bound yet. */
    bool
        is_read_only; /* If it is neither, it is a variable of the program's. */
};

/* Over all the files that are loaded now. */
typedef void reference_visitor(const struct reference *reference,
                               void *context);
void image_visit_references(reference_visitor *visit, void *context);

/* Whether the program cannot have changed it, and it leads to `function`. If
 * so, it is left writable. */
bool image_claim_reference(const struct reference *reference,
                           any_function function);

/* A program that is no PIE has a stub for each function of a library whose
 * address it takes, and that stands for the function everywhere. */
bool image_is_program_stub(const void *address);

#endif
