/* Hands one capture to the agent's socket, as ATM software would, and prints the answer.
 *
 *     send-capture SOCKET < capture.jsonl
 *
 * It exits with 0 once every record is safe on disk. After no answer, or one that says "retry",
 * send the same bytes again: nothing is stored twice. It needs only the C library. */
#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MESSAGE_BYTES_MAX = 8 * 1024 * 1024,
    PATIENCE_SECONDS = 30,
};

static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
                    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
                    connect(fd, (const struct sockaddr *)&address, sizeof address) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

static int send_all(int fd, const void *data, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t sent = send(fd, (const char *)data + done, len - done, MSG_NOSIGNAL);
        if (sent < 0)
            return 0;
        done += (size_t)sent;
    }
    return 1;
}

static int send_message(int fd, const char *message, size_t len)
{
    uint32_t length = htonl((uint32_t)len);
    return send_all(fd, &length, sizeof length) && send_all(fd, message, len);
}

static int receive_text(int fd, char *text)
{
    uint32_t length;
    if (recv(fd, &length, sizeof length, MSG_WAITALL) != sizeof length)
        return 0;
    length = ntohl(length);
    if (length > MESSAGE_BYTES_MAX || recv(fd, text, length, MSG_WAITALL) != (ssize_t)length)
        return 0;
    text[length] = '\0';
    return 1;
}

int main(int argc, char **argv)
{
    static const char ACCEPTED[] = "{\"status\":\"accepted\"";
    static char message[MESSAGE_BYTES_MAX + 1];
    size_t len = argc == 2 ? fread(message, 1, sizeof message, stdin) : 0;
    if (argc != 2 || ferror(stdin) || len > MESSAGE_BYTES_MAX) {
        fputs("usage: send-capture SOCKET < CAPTURE, of up to 8 MiB\n", stderr);
        return 2;
    }
    int fd = connect_to(argv[1]);
    if (fd < 0) {
        perror(argv[1]);
        return 2;
    }
    int answered = send_message(fd, message, len) && receive_text(fd, message);
    close(fd);
    if (!answered) {
        fputs("no answer came; send the capture again\n", stderr);
        return 2;
    }
    puts(message);
    return strncmp(message, ACCEPTED, strlen(ACCEPTED)) == 0 ? 0 : 2;
}
