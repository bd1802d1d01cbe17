# Makes orders, sends them through text and back, and totals them by customer.
[range(8000) as $i
 | {id: $i,
    customer: "customer-\($i * 7919 % 211)",
    lines: [range(1 + $i % 5) as $j | {sku: "sku-\(($i * 31 + $j) % 997)", count: (1 + $j), cents: ($i % 4999)}]}]
| tojson | fromjson
| group_by(.customer)[]
| {customer: .[0].customer,
   cents: (map(.lines[] | .count * .cents) | add),
   skus: (map(.lines[].sku) | unique | join(",") | explode | add)}
