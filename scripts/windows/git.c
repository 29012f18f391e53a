// A git.exe for the tests, which make their repositories with git. It has wine run this machine's own and wait for it.
#include <windows.h>

int main(int argc, char **argv) {
  (void)argc;
  argv[0] = GIT;
  NTSTATUS(WINAPI * spawn)(char *const[], int) =
      (void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), "__wine_unix_spawnvp");
  return spawn(argv, TRUE);
}
