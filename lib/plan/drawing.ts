/** A flow as nodes and links, for whatever draws it. It is plain data, with no secret in it. */
export interface Drawing {
  /** In the order of the flow's own list, with the `errors` sink last. */
  nodes: DrawnNode[]
  links: DrawnLink[]
}

export interface DrawnNode {
  id: string
  verb: string
  label?: string
  /** The main argument, on one line. */
  detail: string
  /** Every port, links and `error` included. */
  ports: string[]
  position?: { x: number; y: number }
}

export interface DrawnLink {
  from: string
  port: string
  to: string
  /** Nobody wrote it: it takes an error port with nothing attached to the flow's `errors` sink. */
  implied?: true
}
