/* The least that counting can cost: opens each file named on standard input, and reads its moov. */
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint64_t big_endian(const uint8_t *bytes, int count) {
    uint64_t value = 0;
    while (count--)
        value = value << 8 | *bytes++;
    return value;
}

static void read_moov(int descriptor) {
    static uint8_t body[1 << 26];
    uint8_t header[16];
    for (off_t at = 0; pread(descriptor, header, sizeof header, at) == sizeof header;) {
        uint64_t size =
            big_endian(header, 4) == 1 ? big_endian(header + 8, 8) : big_endian(header, 4);
        if (size < 8 || size > (uint64_t)(INT64_MAX - at))
            return;
        if (!memcmp(header + 4, "moov", 4) &&
            pread(descriptor, body, size < sizeof body ? size : sizeof body, at) >= 0)
            return;
        at += (off_t)size;
    }
}

int main(void) {
    for (char path[PATH_MAX]; fgets(path, sizeof path, stdin);) {
        path[strcspn(path, "\n")] = '\0';
        int descriptor = open(path, O_RDONLY);
        if (descriptor < 0)
            continue;
        read_moov(descriptor);
        close(descriptor);
    }
    return 0;
}
