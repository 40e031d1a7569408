/* Preloaded, it stalls llvmpipe's threads as they signal a fence, as a busy machine does once in a while.
   The process ends with status 3 if the fence is freed meanwhile. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef int Call(pthread_cond_t *);

int is_busy, stalls; /* The test sets the one, and reads the other. */
static _Atomic(pthread_cond_t *) stalled;
static atomic_int signals;

int pthread_cond_broadcast(pthread_cond_t *fence) {
  char thread[16] = "";
  pthread_cond_t *none = NULL;
  if (is_busy) prctl(PR_GET_NAME, thread);
  if (!strncmp(thread, "llvmpipe", 8) && ++signals % 5 == 0 &&
      atomic_compare_exchange_strong(&stalled, &none, fence)) {
    stalls++;
    usleep(2000);
    stalled = NULL;
  }
  return ((Call *)dlsym(RTLD_NEXT, "pthread_cond_broadcast"))(fence);
}

int pthread_cond_destroy(pthread_cond_t *fence) {
  if (fence == stalled) _exit(3);
  return ((Call *)dlsym(RTLD_NEXT, "pthread_cond_destroy"))(fence);
}
