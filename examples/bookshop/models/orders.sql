select
    order_id,
    ordered_on,
    channel,
    channel = 'web' as is_online,
    total_cents / 100 as total
from {{ ref('stg_orders') }}
