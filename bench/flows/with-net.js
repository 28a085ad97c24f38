/** The function that every contender runs on each row. */
export const withNet = (row) => ({
  ...row,
  customer_name: row.customer_name?.toUpperCase() ?? null,
  net: Math.round(row.total * (1 - row.discount)),
})
