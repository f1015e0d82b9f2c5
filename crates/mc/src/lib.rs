//! lowr's sections, symbols and fixups, written as ELF or as assembly.
