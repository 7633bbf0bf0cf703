select
    ordered_on,
    sum(total) as revenue
from {{ ref('orders') }}
where is_online
group by ordered_on
