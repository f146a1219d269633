/* The few calls of Security and CoreFoundation that keychain.py makes, with the signatures of Apple's headers, over
   objects that a test builds. It counts the references that the caller owns. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Object { const char *text; long number, count; struct Object *keys[8], *items[8]; } Object;

static Object oid_key = {"SecPolicyOid"}, tls_oid = {"1.2.840.113635.100.1.3"};
Object *kSecPolicyOid = &oid_key, *kSecPolicyAppleSSL = &tls_oid;
Object *domains[3];
long owned;

Object *make(const char *text, long number) {
  Object *made = calloc(1, sizeof *made);
  made->text = strdup(text), made->number = number;
  return made;
}
void add(Object *to, Object *key, Object *item) { to->keys[to->count] = key, to->items[to->count++] = item; }
static Object *copy(Object *object) { owned += object != NULL; return object; }

void CFRelease(Object *object) { if (!object) abort(); owned--; }
unsigned char CFEqual(Object *one, Object *other) { return !strcmp(one->text, other->text); }
long CFArrayGetCount(Object *array) { return array->count; }
Object *CFArrayGetValueAtIndex(Object *array, long index) { return array->items[index]; }
const char *CFDataGetBytePtr(Object *data) { return data->text; }
long CFDataGetLength(Object *data) { return strlen(data->text); }
unsigned char CFNumberGetValue(Object *number, long type, int32_t *out) { *out = number->number; return type == 3; }
Object *CFStringCreateWithCString(void *allocator, const char *text, uint32_t encoding) { return copy(make(text, 0)); }
Object *CFDictionaryGetValue(Object *dictionary, Object *key) {
  for (long index = 0; index < dictionary->count; index++)
    if (CFEqual(dictionary->keys[index], key)) return dictionary->items[index];
  return NULL;
}

/* A certificate's one item is its trust settings, and a policy is its own properties. */
Object *SecCertificateCopyData(Object *certificate) { return copy(certificate); }
Object *SecPolicyCopyProperties(Object *policy) { return copy(policy); }
int32_t SecTrustSettingsCopyCertificates(uint32_t domain, Object **out) {
  return (*out = copy(domains[domain])) ? 0 : -25263;
}
int32_t SecTrustSettingsCopyTrustSettings(Object *certificate, uint32_t domain, Object **out) {
  return (*out = copy(certificate->items[0])) ? 0 : -25300;
}
