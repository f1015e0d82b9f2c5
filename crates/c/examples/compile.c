/* Compiles the module in its first argument to standard output. The other arguments are flags. */

#include <lowr.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    if (count < 2) {
        fprintf(stderr, "usage: compile IR [FLAG...]\nwith lowr %s\n", lowr_version());
        return 2;
    }
    lowr_result *result = lowr_compile(arguments[1], strlen(arguments[1]), (const char *const *)arguments + 2);

    const char *warning;
    for (size_t index = 0; (warning = lowr_result_warning(result, index)); index++)
        fprintf(stderr, "warning: %s\n", warning);

    size_t size;
    const void *output = lowr_result_output(result, &size);
    const lowr_error *error = lowr_result_error(result);
    if (error)
        fprintf(stderr, "line %zu, in %s: %s\n", error->line, error->global ? error->global : "no function", error->message);
    int failed = error || fwrite(output, 1, size, stdout) != size;

    lowr_result_free(result);
    return failed;
}
