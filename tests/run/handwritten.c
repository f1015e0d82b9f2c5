// Assembly names its own personality routine and table, and marks a signal's frame. An alias leads to an ifunc.
// only: x86-64
// output: table 77, before the instruction 1, cloned 5
#include <stdio.h>
#include <unwind.h>

void through(void (*callback)(void));
asm(".text; through: .cfi_startproc; .cfi_personality 0x1b, routine; .cfi_lsda 0x1b, .Ltable; .cfi_signal_frame\n"
    "push %rax; .cfi_adjust_cfa_offset 8; call *%rdi; pop %rax; .cfi_adjust_cfa_offset -8; ret; .cfi_endproc\n"
    ".pushsection .rodata; .Ltable: .long 77; .popsection");

static int table, is_before;

__attribute__((used)) static _Unwind_Reason_Code routine(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                                         struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
    table = *(int *)_Unwind_GetLanguageSpecificData(context);
    return _URC_CONTINUE_UNWIND;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
    int flag;
    _Unwind_GetIPInfo(context, &flag);
    is_before += flag;
    return _URC_NO_REASON;
}

// Nothing catches the exception, so the search for a handler comes back.
static void search(void) {
    static struct _Unwind_Exception exception;
    _Unwind_RaiseException(&exception);
    _Unwind_Backtrace(visit, 0);
}

__attribute__((target_clones("avx2", "default"))) int cloned(int number) { return number + 1; }

int main(void) {
    through(search);
    printf("table %d, before the instruction %d, cloned %d\n", table, is_before, cloned(4));
}
