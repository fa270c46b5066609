#include "upload/pyroscope.h"

#include <push.pb-c.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "export/pprof.h"
#include "upload/http.h"

#define PUSH_PATH "/push.v1.PusherService/Push"
#define SERVICE_KEY "service_name"

/* The store's defaults. */
enum {
    MAX_SAMPLES = 16000,
    MAX_BURST = 2 << 20, /* of a profile and its labels, before they are packed */
    MAX_LABELS = 30,
    MAX_KEY_SIZE = 1024,
    MAX_VALUE_SIZE = 2048,
};

/* The metric's name, whether it is a running total, the service, and each sample's layer. */
enum { OWN_LABELS = 4 };

/* What the store calls a metric. Its own names are those of Go's profiles. */
typedef struct StoreType {
    const char *metric;
    const char *name;
    const char *sample_type;
} StoreType;

/* `live` is not Go's `inuse_space`: it lacks what was allocated before a period began. */
static const StoreType store_types[] = {
    {"cpu", "process_cpu", "cpu"},
    {"alloc", "memory", "alloc_space"},
    {"alloc_objects", "memory", "alloc_objects"},
    {"live", "memory", "live_space"},
    {"live_objects", "memory", "live_objects"},
    {"peak", "memory", "peak_space"},
};

static bool is_key_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           is_digit(letter) || letter == '_';
}

/* Each other letter becomes an underscore. The caller frees it. */
static char *store_name(const char *text, size_t size) {
    char *name = memory_format("%.*s", (int)size, text);
    for (char *letter = name; *letter; letter++) {
        *letter = is_key_letter(*letter) ? *letter : '_';
    }
    return name;
}

static bool check_label(const char *label, Interner *keys, Error *error) {
    const size_t size = strcspn(label, "=");
    const char *value = label + size + (label[size] != 0);
    OWNED_STRING key = store_name(label, size); /* a store may treat its dots so */
    OWNED_STRING repaired = text_repair(value);
    for (size_t i = 0; i < size; i++) {
        if ((key[i] != label[i] && label[i] != '.') || is_digit(key[0])) {
            return FAIL(error,
                        "its key may have only letters, digits, _ and ., and no digit first");
        }
    }
    if (size == 0 || size > MAX_KEY_SIZE || !value[0] || strlen(value) > MAX_VALUE_SIZE) {
        return FAIL(error, "its key must have 1 to %d bytes, and its value 1 to %d", MAX_KEY_SIZE,
                    MAX_VALUE_SIZE);
    }
    if (strncmp(key, "__", 2) == 0 || strcmp(key, "layer") == 0) {
        return FAIL(error, "the key layer, and those that start with __, are reserved");
    }
    if (strcmp(repaired, value) != 0) {
        return FAIL(error, "its value is not UTF-8");
    }
    const uint32_t known = interner_count(keys);
    return interner_add_string(keys, key) > known || FAIL(error, "another label has the same key");
}

bool pyroscope_check_labels(const char *const *labels, Error *error) {
    Interner keys = {0};
    while (*labels && check_label(*labels, &keys, error)) {
        labels++;
    }
    interner_add_string(&keys, SERVICE_KEY);
    const size_t others = interner_count(&keys) - 1;
    interner_free(&keys);
    if (*labels) {
        return FAIL(error, "Pyroscope would refuse the label \"%.*s\": %s",
                    SPAN_EXCERPT(span_of(*labels)), error->message);
    }
    return others <= MAX_LABELS - OWN_LABELS ||
           FAIL(error, "Pyroscope has room for %d labels beside " SERVICE_KEY ", not %zu",
                MAX_LABELS - OWN_LABELS, others);
}

bool pyroscope_check_address(const char *address, Error *error) {
    Span rest = span_of(address);
    if ((!span_take(&rest, "http://") && !span_take(&rest, "https://")) || span_is_empty(rest) ||
        strpbrk(address, "?# \t\r\n")) {
        return FAIL(error, "\"%s\" is not an address such as http://localhost:4040", address);
    }
    return http_check(error);
}

/* Each is KEY=VALUE. The service is the program, unless a label says otherwise. */
static bool list_labels(const Profile *profile, const char *name, Strings *labels, Error *error) {
    const StringIds *command = &profile->recording.command;
    bool has_service = false;
    ARRAY_EACH(id, &profile->recording.labels) {
        const char *label = profile_string(profile, *id);
        has_service |= strncmp(label, SERVICE_KEY "=", strlen(SERVICE_KEY "=")) == 0;
        ARRAY_PUSH(labels, memory_format("%s", label));
    }
    if (!has_service) {
        const char *path = command->count ? profile_string(profile, command->items[0]) : "";
        OWNED_STRING program = text_repair(path_base(path));
        ARRAY_PUSH(labels, memory_format(SERVICE_KEY "=%s", program[0] ? program : "unknown"));
    }
    ARRAY_PUSH(labels, NULL);
    labels->count--;
    if (!pyroscope_check_labels((const char *const *)labels->items, error)) {
        return false;
    }
    ARRAY_PUSH(labels, memory_format("__name__=%s", name));
    /* Otherwise the store takes allocations for running totals, as Go's are, and subtracts them. */
    ARRAY_PUSH(labels, memory_format("__delta__=false"));
    return true;
}

/* It cuts each label at its "=". */
static Bytes pack_request(Strings *labels, ProtobufCBinaryData pprof) {
    Push__Label pairs[MAX_LABELS];
    Push__Label *pointers[MAX_LABELS];
    for (size_t i = 0; i < labels->count; i++) {
        char *value = labels->items[i];
        push__label__init(pointers[i] = &pairs[i]);
        pairs[i].name = strsep(&value, "=");
        pairs[i].value = value;
    }
    Push__File file = {PROTOBUF_C_MESSAGE_INIT(&push__file__descriptor), .pprof = pprof};
    Push__Series series = {PROTOBUF_C_MESSAGE_INIT(&push__series__descriptor),
                           .n_labels = labels->count, .labels = pointers, .n_files = 1,
                           .files = &(Push__File *){&file}};
    const Push__Request request = {PROTOBUF_C_MESSAGE_INIT(&push__request__descriptor),
                                   .n_series = 1, .series = &(Push__Series *){&series}};
    Bytes packed = {0};
    ARRAY_RESERVE(&packed, push__request__get_packed_size(&request));
    packed.count = push__request__pack(&request, (uint8_t *)packed.items);
    return packed;
}

/* A sample's labels make a series of their own, of which a store allows few. So no threads. */
static ProtobufCBinaryData write_pprof(const Selection *selection, const StoreType *type) {
    const bool is_memory = strcmp(type->name, "memory") == 0;
    const PprofOptions options = {.max_samples = MAX_SAMPLES,
                                  .max_size =
                                      MAX_BURST - MAX_LABELS * (MAX_KEY_SIZE + MAX_VALUE_SIZE),
                                  .detail = PPROF_NO_THREADS,
                                  .omits_labels = true,
                                  .sample_type = type->sample_type,
                                  .period_type = is_memory ? "space" : type->sample_type,
                                  .period_unit = is_memory ? "bytes" : NULL};
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = memory_checked(open_memstream(&bytes, &size));
    pprof_write(selection, &options, stream);
    fclose(stream);
    return (ProtobufCBinaryData){size, memory_checked(bytes)};
}

/* The variables are those of Pyroscope's own clients. */
static bool post(const char *address, const Bytes *body, Error *error) {
    const size_t size = strlen(address) - span_ends_with(span_of(address), "/");
    const char *tenant = environment_or("PYROSCOPE_TENANT_ID", NULL);
    OWNED_STRING url = memory_format("%.*s" PUSH_PATH, (int)size, address);
    OWNED_STRING tenant_header = tenant ? memory_format("X-Scope-OrgID: %s", tenant) : NULL;
    const HttpRequest request = {.url = url,
                                 .headers = (const char *[]){"Content-Type: application/proto",
                                                             "Connect-Protocol-Version: 1",
                                                             tenant_header, NULL},
                                 .user = environment_or("PYROSCOPE_BASIC_AUTH_USER", NULL),
                                 .password = environment_or("PYROSCOPE_BASIC_AUTH_PASSWORD", NULL),
                                 .token = environment_or("PYROSCOPE_AUTH_TOKEN", NULL),
                                 .body = body};
    return http_post(&request, error);
}

bool pyroscope_push(const char *address, const Selection *selection, Error *error) {
    OWNED_STRING name = store_name(selection->metric, strlen(selection->metric));
    StoreType type = {selection->metric, name, name};
    for (size_t i = 0; i < COUNT_OF(store_types); i++) {
        type = strcmp(store_types[i].metric, selection->metric) == 0 ? store_types[i] : type;
    }
    Strings labels = {0};
    bool is_sent = list_labels(selection->profile, type.name, &labels, error);
    if (is_sent) {
        const ProtobufCBinaryData pprof = write_pprof(selection, &type);
        Bytes body = pack_request(&labels, pprof);
        is_sent = post(address, &body, error);
        ARRAY_FREE(&body);
        free(pprof.data);
    }
    strings_free(&labels);
    return is_sent;
}
