import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Batch } from '../../lib/data/batch.js'
import { ByteWriter, copyBytes, viewOf } from '../../lib/data/byte-writer.js'
import { Cursor, Merge, type Run } from './merge.js'
import { type Block, Header } from './packed.js'
import { Shapes } from './shapes.js'
import { SpillFile } from './spill-file.js'
import { unpack } from './unpack.js'

const PAGE_BYTES = 1 << 19
/** What is read from a run at a time. It sets how many runs one pass can merge. */
const READ_BYTES = 1 << 17
/** What a cursor and its place in a merge take, which counts when batches are tiny. */
const CURSOR_BYTES = 128

/** Fills in what only the main thread knows about packed rows, and counts them. */
function stamp(bytes: Uint8Array, shape: number, firstLine: number): number {
  const view = viewOf(bytes)
  let rows = 0
  for (let at = 0; at < bytes.length; at += view.getInt32(at + Header.length, true), rows++) {
    view.setInt32(at + Header.shape, shape, true)
    view.setFloat64(at + Header.line, firstLine + view.getFloat64(at + Header.line, true), true)
  }
  return rows
}

/** Holds sorted blocks in one piece of memory, and merges them into a run on disk whenever that is full. */
export class Sorter {
  rows = 0
  spilledBytes = 0
  private readonly shapes = new Shapes()
  private readonly memory: Uint8Array
  private readonly view: DataView
  private used = 0
  private blocks: Cursor[] = []
  private runs: Run[] = []
  private readonly files: SpillFile[] = []

  constructor(
    memoryBytes: number,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    // Pages that are never touched cost nothing.
    this.memory = new Uint8Array(memoryBytes)
    this.view = viewOf(this.memory)
  }

  async add({ shape, bytes }: Block, firstLine: number): Promise<void> {
    this.rows += stamp(bytes, this.shapes.idOf(shape), firstLine)
    if (this.used + bytes.length + CURSOR_BYTES * this.blocks.length <= this.memory.length) {
      copyBytes(bytes, this.memory, this.used)
      this.blocks.push(new Cursor(this.memory, this.view, this.used, this.used + bytes.length))
      this.used += bytes.length
    } else {
      this.blocks.push(new Cursor(bytes, viewOf(bytes), 0, bytes.length))
      await this.spill()
    }
  }

  async *sorted(): AsyncGenerator<Batch> {
    const merge = new Merge(await this.allCursors())
    for (;;) {
      // Batches point into their page, so each has a new one.
      const page = new ByteWriter(PAGE_BYTES + (PAGE_BYTES >> 4))
      if (!merge.fill(page, PAGE_BYTES)) return
      yield* unpack(new Uint8Array(page.bytes.buffer, 0, page.length), this.shapes)
      await this.pause()
    }
  }

  close(): void {
    for (const file of this.files.splice(0)) file.close()
  }

  private async spill(): Promise<void> {
    if (this.files.length === 0) this.newFile()
    this.runs.push(await this.write(this.blocks))
    this.blocks = []
    this.used = 0
  }

  private newFile(): void {
    this.signal.throwIfAborted()
    this.files.push(new SpillFile(this.folder))
  }

  private async write(cursors: Cursor[]): Promise<Run> {
    const file = this.files[this.files.length - 1]
    const start = file.length
    const page = new ByteWriter(2 * PAGE_BYTES)
    for (const merge = new Merge(cursors); merge.fill(page, PAGE_BYTES); page.length = 0) {
      file.append(page.bytes.subarray(0, page.length))
      await this.pause()
    }
    this.spilledBytes += file.length - start
    return { file, start, end: file.length }
  }

  /** The last blocks stay in memory if that leaves room to read each run. */
  private async allCursors(): Promise<Cursor[]> {
    if (this.used + READ_BYTES * this.runs.length > this.memory.length) return this.cursorsOverRuns()
    return [...this.cursorsOver(this.runs, this.used, READ_BYTES), ...this.blocks]
  }

  private cursorsOver(runs: Run[], start: number, bytes: number): Cursor[] {
    return runs.map((run, i) => Cursor.over(run, this.memory.subarray(start + i * bytes, start + (i + 1) * bytes)))
  }

  /** The memory that held blocks now holds a buffer for each run. Runs are merged until they are few enough. */
  private async cursorsOverRuns(): Promise<Cursor[]> {
    await this.spill()
    const most = Math.max(4, Math.floor(this.memory.length / READ_BYTES))
    const bytes = Math.floor(this.memory.length / most)
    while (this.runs.length > most) {
      const short = this.runs.splice(0)
      this.newFile()
      while (short.length > 0) this.runs.push(await this.write(this.cursorsOver(short.splice(0, most), 0, bytes)))
      this.files.shift()?.close()
    }
    return this.cursorsOver(this.runs, 0, bytes)
  }

  /** Gives signals, timers and scrapes their turn. */
  private async pause(): Promise<void> {
    await nextTurn()
    this.signal.throwIfAborted()
  }
}
