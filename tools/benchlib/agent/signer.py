"""Envelopes, as docs/architecture.md draws them, signed by the product's own libsodium."""

import ctypes
import hashlib
import os

BLOCK, REPORT = 1, 2

sodium = ctypes.CDLL("libsodium.so")


def digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=32).digest()


class Signer:
    """An agent's name, with a new key and a new stream."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.stream = os.urandom(16)
        public, self.secret = ctypes.create_string_buffer(32), ctypes.create_string_buffer(64)
        if sodium.sodium_init() < 0 or sodium.crypto_sign_keypair(public, self.secret) != 0:
            raise RuntimeError("libsodium made no key")
        self.public_key = public.raw.hex()

    def seal(self, kind: int, number: int, content: bytes) -> bytes:
        head = (b"NTRL" + bytes([1, kind, len(self.name)]) + self.name.encode() + self.stream
                + number.to_bytes(8, "big") + len(content).to_bytes(4, "big"))
        message, signature = head + digest(content), ctypes.create_string_buffer(64)
        sodium.crypto_sign_detached(signature, None, message, ctypes.c_ulonglong(len(message)),
                                    self.secret)
        return head + signature.raw + content
