#include "formats/reader/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/digest.h"
#include "formats/exchange.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

// The reader has no environment to take these from.
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:quarantine_size_mb=16:detect_leaks=0";
}
#endif

void sandbox_exit_for_memory(void) {
    _exit(EXCHANGE_EXIT_NO_MEMORY);
}

// The only fatal errors of the GLib functions used here are failed allocations.
static void on_glib_error(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                          const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    sandbox_exit_for_memory();
}

static bool lower_limit(int resource, uint64_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = limit.rlim_max = MIN(value, limit.rlim_max);
    return setrlimit(resource, &limit) == 0;
}

static bool limit_memory(uint64_t bytes G_GNUC_UNUSED) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_glib_error, NULL);
    cJSON_InitHooks(&(cJSON_Hooks){g_malloc, g_free});
#ifdef __SANITIZE_ADDRESS__
    return true; // its shadow memory alone is terabytes
#else
    return lower_limit(RLIMIT_DATA, bytes);
#endif
}

// Returns 0 or a negated errno.
static int add_rules(scmp_filter_ctx filter) {
    static const int ALWAYS[] = {
        SCMP_SYS(brk),          SCMP_SYS(munmap),       SCMP_SYS(mremap),
        SCMP_SYS(futex),        SCMP_SYS(getrandom),    SCMP_SYS(clock_gettime),
        SCMP_SYS(getpid),       SCMP_SYS(gettid),       SCMP_SYS(rt_sigprocmask),
        SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigreturn), SCMP_SYS(sigaltstack),
        SCMP_SYS(gettimeofday), SCMP_SYS(sched_yield),  SCMP_SYS(exit_group),
    };
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } conditional[] = {
        {SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, STDOUT_FILENO)},
        {SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO)},
        // If refused, Coin asks again about its standard input for each word of a file.
        {SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_GETFL)},
        {SCMP_SYS(mmap), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(mprotect), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(madvise), SCMP_A2(SCMP_CMP_EQ, MADV_DONTNEED)},
        {SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid())}, // for abort
    };
    int status = 0;
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(ALWAYS); i++) {
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, ALWAYS[i], 0);
    }
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(conditional); i++) {
        status = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, conditional[i].call, 1,
                                        &conditional[i].condition);
    }
    return status;
}

// Refuses rather than kills: libraries probe for optional files, and do well without them.
static bool filter_system_calls(Error *error) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = filter ? add_rules(filter) : -ENOSYS;
    if (status == 0) {
        status = seccomp_load(filter);
    }
    seccomp_release(filter);
    return status == 0 ||
           fail(error, ERROR_INTERNAL,
                "models are read only in a sandbox, and this system refuses its seccomp filter: %s",
                g_strerror(-status));
}

bool sandbox_enter(uint64_t seconds, uint64_t memory_bytes, Error *error) {
    // OpenSSL reads its configuration on first use.
    digest_of("", 0);
    // The server keeps the time; the processor limit is for a server that died before this call.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || !lower_limit(RLIMIT_CPU, seconds + 1) ||
        !lower_limit(RLIMIT_CORE, 0) || !limit_memory(memory_bytes)) {
        return fail(error, ERROR_INTERNAL, "cannot limit the reader: %s", g_strerror(errno));
    }
    return filter_system_calls(error);
}
