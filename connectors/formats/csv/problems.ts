import { Problem } from '../../../lib/data/problem.js'
import { MOST_FIELDS } from './record.js'

export const wrongWidth = (fields: number, width: number): Problem =>
  new Problem(
    'wrong_field_count',
    `the record has ${fields} ${fields === 1 ? 'field' : 'fields'} where there should be ${width}; ` +
      'if many do, check delimiter, or skip for lines above the header',
  )

export const quoteProblems = {
  'too many fields': new Problem('wrong_field_count', `the record has more than ${MOST_FIELDS} fields`),
  'unclosed quote': new Problem('bad_quote', 'a quote opens in this record and never closes'),
  'text after quote': new Problem(
    'bad_quote',
    'text follows a closing quote; a quote inside a quoted field must be doubled, unless escape or quote says otherwise',
  ),
}

export const notUtf8 = new Problem(
  'bad_encoding',
  'the bytes are not UTF-8; name the encoding, such as encoding: windows-1252 (--encoding)',
)
