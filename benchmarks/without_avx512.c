/* Hides AVX-512 and VNNI from a program, as on an older processor. For Linux with cpuid_fault:
 *   cc -O2 -shared -fPIC -Wl,-z,initfirst -o /tmp/avx2.so benchmarks/without_avx512.c
 *   LD_PRELOAD=/tmp/avx2.so python benchmarks DATA ...
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != SI_KERNEL || *(unsigned short *)r[REG_RIP] != 0xA20F) { /* A true fault. */
        signal(number, SIG_DFL);
        return;
    }
    unsigned leaf = r[REG_RAX], part = r[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, part, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && part == 0) b &= ~0xDC230000u, c &= ~0x5842u, d &= ~0x80010Cu;
    if (leaf == 7 && part == 1) a &= ~0x30u;
    r[REG_RAX] = a, r[REG_RBX] = b, r[REG_RCX] = c, r[REG_RDX] = d, r[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    if (allow_cpuid(0)) abort();
}
