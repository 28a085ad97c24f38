export const fold = (text = '') => text.toLowerCase().replace(/[\s_-]/g, '')

/** Each property with the other headings that it goes by, Pentaho's among them. */
const spelledAs = (spellings: Record<string, string>) =>
  new Map(
    Object.entries(spellings).flatMap(([key, others]) => [key, ...others.split(' ')].map((each) => [fold(each), key])),
  )

export const fieldProperties = spelledAs({
  name: 'field fieldname',
  type: 'fieldtype datatype',
  mask: 'format fieldformat formatmask',
  position: 'start fieldposition',
  length: 'width fieldlength',
  precision: 'fieldprecision',
  decimal: 'decimalsymbol',
  group: 'grouping groupsymbol groupingsymbol',
  currency: 'currencysymbol',
  trim: 'trimtype',
  nullValues: 'null nullif nullvalue nullmarker',
  default: 'defaultvalue ifnull',
  dateOrder: 'dateOrder',
})

export const fileOptions = spelledAs({
  format: 'filetype',
  delimiter: 'separator',
  quote: 'enclosure',
  header: 'headerrow',
  nullValues: 'null nullif',
  encoding: 'charset',
  ...Object.fromEntries(
    'skip decimal dateOrder escape comment types sheet range shortLines lengthsIn totals version'
      .split(' ')
      .map((key) => [key, key]),
  ),
})

export const isRemark = (heading: string) =>
  /^(description|comments?|notes?|remarks?|#|no\.?|nr\.?)$/.test(fold(heading))
export const sideOf = (cell: string | undefined) => /^(input|output)(file)?$/.exec(fold(cell))?.[1]
export const propertyOf = (heading: string | undefined) => (heading ? fieldProperties.get(fold(heading)) : undefined)

export const headsFields = (cells: string[]) => {
  const properties = cells.map(propertyOf)
  return properties.includes('name') && ['type', 'length'].some((key) => properties.includes(key))
}

/** As in `option, input, output`. */
export const headsSides = (cells: string[]) =>
  cells.findIndex(sideOf) > 0 &&
  /^(option|property|setting|parameter|name|key|)s?$/.test(fold(cells[cells.findIndex(sideOf) - 1]))

/** The names of options, above a row that starts with `input` or `output`. */
export const headsOptions = (cells: string[], next: string[] = []) =>
  cells.some((cell) => fileOptions.has(fold(cell))) && sideOf(next.find(Boolean)) !== undefined
