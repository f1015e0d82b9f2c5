// The smallest program that uses data, a call and a variable argument.
// output: hello, world 42

int printf(const char *, ...);

const char *whom = "world";

int main(void) {
  printf("hello, %s %d\n", whom, 42);
  return 0;
}
