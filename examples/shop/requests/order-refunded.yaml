# A new event, modelled on order_cancelled. With no model, only its handler's logic is left open.
template: event-onboarding
entity: orders
event: order_refunded
like: order_cancelled
fields:
  - name: refund_cents
    type: int64
    description: Amount paid back.
    sample: 1250
