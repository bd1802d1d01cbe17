/* The JSON Schema of the result file, made from the same tables as the file. */
#ifndef GCBENCH_REPORT_FORMATS_SCHEMA_H
#define GCBENCH_REPORT_FORMATS_SCHEMA_H

#include <stdio.h>

void schema_write(FILE *out);

#endif
