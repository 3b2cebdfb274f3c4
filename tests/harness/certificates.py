"""A throwaway certificate authority, run with the openssl program."""

from dataclasses import dataclass
from pathlib import Path

from harness.tools import run

PASSWORD = "quince-and-medlar"  # Of every PKCS#12 file and every encrypted key.


@dataclass(frozen=True)
class Identity:
    """One certificate with its key, in each form that a user may have it."""

    pem: Path
    encrypted_pem: Path
    pkcs12: Path


class Authority:
    """`pem` and `pkcs12` are trust stores with its certificate."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir()
        self._directory = directory
        self.pem, self._key = self._certify(directory.name, "keyUsage=keyCertSign")
        self.pkcs12 = directory / "trust.p12"
        _export(self.pkcs12, "-nokeys", "-in", self.pem)

    def issue(self, name: str) -> Identity:
        """For servers and clients alike. It is valid for localhost, but not for 127.0.0.1."""
        extensions = "basicConstraints=CA:FALSE", "subjectAltName=DNS:localhost"
        certificate, key = self._certify(name, *extensions, issuer=(self.pem, self._key))
        made = Identity(*(self._directory / (name + end) for end in (".pem", "-aes.pem", ".p12")))
        made.pem.write_text(key.read_text() + certificate.read_text())
        locked = ["-topk8", "-passout", f"pass:{PASSWORD}", "-out", made.encrypted_pem]
        run("openssl", "pkcs8", "-in", key, *locked)
        made.encrypted_pem.write_text(made.encrypted_pem.read_text() + certificate.read_text())
        _export(made.pkcs12, "-in", made.pem)
        return made

    def _certify(
        self, name: str, *extensions: str, issuer: tuple[Path, Path] | None = None
    ) -> tuple[Path, Path]:
        certificate, key = (self._directory / f"{name}-{part}.pem" for part in ("cert", "key"))
        words: list[object] = ["-x509", "-subj", f"/CN={name}", "-days", 2, "-out", certificate]
        words += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", key]
        words += [word for extension in extensions for word in ("-addext", extension)]
        words += ["-CA", issuer[0], "-CAkey", issuer[1]] if issuer else []
        run("openssl", "req", *words)
        return certificate, key


def _export(store: Path, *words: object) -> None:
    run("openssl", "pkcs12", "-export", *words, "-passout", f"pass:{PASSWORD}", "-out", store)
