version: 1
description: Correct product names and prices from the price list, except for products with an open order.

evidence:
  prices: { type: csv, path: specs/examples/database/prices.csv }
  ordered:
    type: postgres
    url: { secret: DB_READ_URL }
    query: select distinct sku from orders where is_open order by sku

steps:
  frozen: ordered.map(order, order.sku)

records:
  from: prices
  where: "!(row.sku in frozen)"
  key: [sku]
  fields:
    sku: row.sku
    name: row.name
    price: { value: row.price, type: decimal, scale: 2 } # the column's scale, or the server would round

target:
  type: postgres
  auth:
    read: { url: { secret: DB_READ_URL } }
    write: { url: { secret: DB_WRITE_URL } }
  table: public.products

# With no `delete` here, a product that the list lacks is left alone.
allow:
  create: { max: 100 }
  update: { fields: [name, price] }

tiers:
  rules:
    - { when: 'op != "delete" && after.price <= 0', tier: veto, reason: Nothing is free. }
