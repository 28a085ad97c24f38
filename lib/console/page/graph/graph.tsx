import {
  Background,
  Controls,
  MiniMap,
  type OnConnectEnd,
  type OnNodesChange,
  Panel,
  ReactFlow,
  useReactFlow,
  useUpdateNodeInternals,
} from '@xyflow/react'
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react'
import { toneOf } from '../format.js'
import { useJob } from '../job.js'
import { type Box, boxesOf, type Point } from './layout.js'
import { LinkEdge, type LinkEdgeType } from './link-edge.js'
import { NoStages } from './no-stages.js'
import { StageNode, type StageNodeType } from './stage-node.js'

const nodeTypes = { stage: StageNode }
const edgeTypes = { link: LinkEdge }
const MARGIN = 32
/** A large flow opens at its start, rather than too small to read. */
const SMALLEST_OPENING_ZOOM = 0.6
const STAGES_WORTH_A_MAP = 15
/** The arrow keys move a stage in small steps, which make one edit. */
const MOVE_MILLISECONDS = 300

function openingViewport(boxes: Box[], { width, height }: DOMRect) {
  const [left, top] = [Math.min(...boxes.map(({ x }) => x)), Math.min(...boxes.map(({ y }) => y))]
  const across = Math.max(...boxes.map((box) => box.x + box.width)) - left
  const down = Math.max(...boxes.map((box) => box.y + box.height)) - top
  const fitting = Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down)
  const zoom = Math.min(1, Math.max(SMALLEST_OPENING_ZOOM, fitting))
  const middle = down * zoom > height ? boxes[0].y + boxes[0].height / 2 : top + down / 2
  return { zoom, x: Math.max(MARGIN, (width - across * zoom) / 2) - left * zoom, y: height / 2 - middle * zoom }
}

/** How far a span must move to lie in the middle of the room, unless it is in the room already. */
const shiftInto = (room: number, start: number, size: number) =>
  start >= 0 && start + size <= room ? 0 : (room - size) / 2 - start

const stageAround = (target: EventTarget | null) =>
  target instanceof Element ? target.closest('.react-flow__node')?.getAttribute('data-id') : undefined

function useEdges(boxes: Box[]): LinkEdgeType[] {
  const { view, at, counts, isRunning } = useJob()
  // Moving dashes make the browser draw the whole graph again for every frame.
  const isAnimated = isRunning && view.drawing.nodes.length < STAGES_WORTH_A_MAP
  return view.drawing.links
    .filter(({ implied }) => !implied)
    .map(({ from, port, to }) => ({
      id: `${from}.${port} ${to}`,
      type: 'link',
      data: { boxes },
      source: from,
      sourceHandle: port,
      target: to,
      ariaLabel: `Link from ${from}.${port} to ${to}`,
      className: `${toneOf(port)} ${at?.stage === from && at.port === port ? 'looked-at' : ''}`,
      animated: isAnimated && Boolean(counts.get(from)?.rate && counts.get(from)?.rowsOut[port]),
    }))
}

export function Graph({ onAdd }: { onAdd(): void }) {
  const { view, stage, select, showRows, edit, tryEdit, setNotice } = useJob()
  const { drawing, editing } = view
  const frame = useRef<HTMLElement>(null)
  const { setViewport, getViewport } = useReactFlow()
  const boxes = useMemo(() => boxesOf(drawing), [drawing])
  const [moved, setMoved] = useState(new Map<string, Point>())
  const moving = useRef<ReturnType<typeof setTimeout>>()
  const [height, setHeight] = useState(0)
  const edges = useEdges(boxes)

  const nodes = useMemo(
    () =>
      drawing.nodes.map((node, at): StageNodeType => {
        const { x, y, ...size } = boxes[at]
        const position = moved.get(node.id) ?? { x, y }
        const draggable = editing?.stages.some(({ id }) => id === node.id) ?? false
        // The graph is one stop for the Tab key, however large it is.
        const focusable = stage ? node.id === stage : at === 0
        const state = { selected: node.id === stage, draggable, focusable }
        const aria = { ariaRole: 'group', ariaLabel: `Stage ${node.id}` } as const
        const place = { position, ...size, measured: size }
        return { id: node.id, type: 'stage', data: { stage: node }, ...place, ...state, ...aria }
      }),
    [drawing, boxes, moved, stage, editing],
  )

  // An edit may have changed the ports of a stage. All are measured at once, since each measuring redraws every link.
  const measure = useUpdateNodeInternals()
  useEffect(() => measure(drawing.nodes.map(({ id }) => id)), [measure, drawing])

  // biome-ignore lint/correctness/useExhaustiveDependencies: the view follows only a change in the number of stages.
  useEffect(() => {
    const room = frame.current?.getBoundingClientRect()
    if (room && boxes.length > 0) void setViewport(openingViewport(boxes, room))
  }, [boxes.length])

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new choice or size brings a stage into view.
  useEffect(() => {
    const box = boxes[drawing.nodes.findIndex(({ id }) => id === stage)]
    const room = frame.current?.getBoundingClientRect()
    if (!box || !room) return
    const { x, y, zoom } = getViewport()
    const [left, top] = [x + box.x * zoom, y + box.y * zoom]
    void setViewport({
      zoom,
      x: x + shiftInto(room.width, left, box.width * zoom),
      y: y + shiftInto(room.height, top, box.height * zoom),
    })
  }, [stage, height])

  // What is in the middle stays there when the panel below changes its size.
  useEffect(() => {
    let before: number | undefined
    const observer = new ResizeObserver(([{ contentRect }]) => {
      const viewport = getViewport()
      if (before !== undefined) void setViewport({ ...viewport, y: viewport.y + (contentRect.height - before) / 2 })
      before = contentRect.height
      setHeight(before)
    })
    observer.observe(frame.current as HTMLElement)
    return () => observer.disconnect()
  }, [getViewport, setViewport])

  const onNodesChange: OnNodesChange<StageNodeType> = (changes) => {
    for (const { id, selected } of changes.getByType('select')) if (selected) select(id)
    for (const { id, position, dragging } of changes.getByType('position')) {
      if (!position) continue
      setMoved((old) => new Map(old).set(id, position))
      clearTimeout(moving.current)
      const settle = () => setMoved((old) => new Map([...old].filter(([, each]) => each !== position)))
      const save = () =>
        tryEdit({ kind: 'move', stage: id, ...position })
          .catch(({ message }) => setNotice(message))
          .finally(settle)
      if (!dragging) moving.current = setTimeout(save, MOVE_MILLISECONDS)
    }
  }

  /** A link may be dropped anywhere on a stage. */
  const onConnectEnd: OnConnectEnd = ({ target }, { fromHandle, toHandle }) => {
    const reader = toHandle?.nodeId ?? stageAround(target)
    if (!reader || !fromHandle?.id || reader === fromHandle.nodeId) return
    edit({ kind: 'link', stage: reader, input: { stage: fromHandle.nodeId, port: fromHandle.id } })
  }

  function onKeyDown({ key, target }: KeyboardEvent) {
    const id = stageAround(target)
    if ((key === 'Delete' || key === 'Backspace') && id && editing) edit({ kind: 'remove', stage: id })
  }

  return (
    <section className="graph" aria-label="Graph" ref={frame} onKeyDown={onKeyDown}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        onlyRenderVisibleElements
        minZoom={0.05}
        maxZoom={1.5}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        edgesFocusable={false}
        connectOnClick={false}
        onNodesChange={onNodesChange}
        onNodeClick={(_, { id }) => select(id)}
        onPaneClick={() => select(undefined)}
        onEdgeClick={(_, { source, sourceHandle }) => showRows({ stage: source, port: sourceHandle as string })}
        onConnectEnd={onConnectEnd}
      >
        <Background gap={20} />
        {nodes.length > 0 && <Controls showInteractive={false} orientation="horizontal" />}
        {nodes.length >= STAGES_WORTH_A_MAP && (
          <MiniMap pannable zoomable position="top-right" maskStrokeWidth={1.5} style={{ width: 160, height: 90 }} />
        )}
        {editing && drawing.nodes.some(({ position }) => position) && (
          <Panel position="top-left">
            <button type="button" className="button" onClick={() => edit({ kind: 'tidy' })}>
              Tidy the layout
            </button>
          </Panel>
        )}
      </ReactFlow>
      {nodes.length === 0 && <NoStages onAdd={onAdd} />}
    </section>
  )
}
