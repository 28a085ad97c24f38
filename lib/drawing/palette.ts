import type { Box } from './chart.js'

export const colours: Record<Box['kind'], { fill: string; stroke: string }> = {
  source: { fill: '#e7f5ee', stroke: '#1d7a4f' },
  operator: { fill: '#eaf1fd', stroke: '#2d62b8' },
  sink: { fill: '#f3edfc', stroke: '#6f46b5' },
  trouble: { fill: '#fdeeec', stroke: '#b83a2d' },
  step: { fill: '#f3f4f6', stroke: '#5d6673' },
}

export const INK = '#1c2330'
export const FAINT_INK = '#4d5663'
export const PAPER = '#ffffff'
/** It shows on a light page and on a dark one. */
export const LINE = '#7d8694'
