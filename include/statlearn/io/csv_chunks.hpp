#pragma once

#include <statlearn/io/chunk.hpp>
#include <statlearn/io/detail/chunk_reader.hpp>
#include <statlearn/io/read_csv.hpp>

namespace statlearn {

/// Reads what read_csv reads, a chunk at a time, in memory that does not grow with the file.
/// Construct it from (path or stream, CsvOptions = {}, chunk_bytes = 8 << 20), and call next() for
/// each Chunk until it returns nullopt. A stream must outlive it.
using CsvChunks = detail::ChunkReader<>;

}  // namespace statlearn
