/* lowr compiles LLVM IR to machine code. It never prints, exits or touches a file, and any number of threads may call
 * it at once. Link with -llowr, and for the static library also with -lm. */

#ifndef LOWR_H
#define LOWR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What one compilation gave. All that is taken from it lasts until it is freed. */
typedef struct lowr_result lowr_result;

/* Later versions may add members at the end, so a program must not make or copy one. */
typedef struct lowr_error {
    /* All of it, as the command would print it after the input's name. */
    const char *text;
    /* Only what is wrong. */
    const char *message;
    /* The function or variable at fault, such as "@main", or NULL. */
    const char *global;
    /* In textual input, from 1. Both are 0 if the place is unknown. */
    size_t line, column;
} lowr_error;

/* Compiles a module, text or bitcode. `flags` is NULL, or a list that ends with NULL of the command's flags, such as
 * "-O0" and "-filetype=obj"; it may name no file. Without "-j" it uses only the calling thread. Never returns NULL. */
lowr_result *lowr_compile(const void *input, size_t size, const char *const *flags);

/* NULL if it succeeded. */
const lowr_error *lowr_result_error(const lowr_result *result);

/* The object or the text, with a zero byte after it that `*size` does not count. NULL if it failed. `size` may be NULL. */
const void *lowr_result_output(const lowr_result *result, size_t *size);

/* Each warning, from 0 on, and then NULL. */
const char *lowr_result_warning(const lowr_result *result, size_t index);

/* `result` may be NULL. */
void lowr_result_free(lowr_result *result);

/* Such as "0.1.0". */
const char *lowr_version(void);

#ifdef __cplusplus
}
#endif

#endif
