select
    id as order_id,
    ordered_on,
    channel,
    total_cents
from {{ ref('raw_orders') }}
