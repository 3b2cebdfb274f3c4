"""The Java classes that can stand behind a codec. A file does not record which one wrote it."""

from typing import NamedTuple

_HADOOP = "org.apache.hadoop.io.compress"
_HBASE = "org.apache.hadoop.hbase.io.compress"


class Codec(NamedTuple):
    option: str  # hbulk's name for the format.
    algorithm: str  # HBase's.
    java_class: str | None = None  # None leaves HBase its default.

    @property
    def settings(self) -> dict[str, str]:
        key = f"hbase.io.compress.{self.algorithm.lower()}.codec"
        return {key: self.java_class} if self.java_class else {}


CODECS = {
    "none": Codec("none", "NONE"),
    "gz": Codec("gz", "GZ"),
    "hadoop-snappy": Codec("snappy", "SNAPPY", f"{_HADOOP}.SnappyCodec"),
    "hbase-snappy": Codec("snappy", "SNAPPY", f"{_HBASE}.xerial.SnappyCodec"),
    "hadoop-lz4": Codec("lz4", "LZ4", f"{_HADOOP}.Lz4Codec"),
    "hbase-lz4": Codec("lz4", "LZ4", f"{_HBASE}.lz4.Lz4Codec"),
    "hbase-zstd": Codec("zstd", "ZSTD", f"{_HBASE}.zstd.ZstdCodec"),
    "bare-zstd": Codec("zstd-hadoop", "ZSTD", "hbulk.BareZstdCodec"),
}
