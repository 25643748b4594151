blueprint:
  name: Wattward alert
  description: >-
    Runs your actions when Wattward raises an alert, and when it is over. Their templates can use
    `subject`, `text`, `url`, `kind`, `appliance` and `urgent`.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    kinds:
      name: Kinds of alert
      description: Leave this empty for all of them.
      default: []
      selector:
        select:
          multiple: true
          options:
            - {value: overload, label: Too much power}
            - {value: overrun, label: On for too long}
            - {value: vacancy, label: Left on in an empty home}
            - {value: stopped, label: Stopped cooling}
            - {value: silent, label: Silent or stuck sensor}
            - {value: unusual, label: Unusual use}
            - {value: drift, label: Use has crept up}
    appliance:
      name: Appliance
      description: Its name in Wattward. Leave this empty for all of them.
      default: ""
      selector:
        text:
    urgent_only:
      name: Only urgent alerts
      description: Every all-clear still runs its actions.
      default: false
      selector:
        boolean:
    alert_actions:
      name: On an alert
      default:
        - action: persistent_notification.create
          data:
            notification_id: "wattward_{{ trigger.event.data.alert_id }}"
            title: "{{ subject }}"
            message: "{{ text }} [Open]({{ url }})"
      selector:
        action:
    clear_actions:
      name: On the all-clear
      default:
        - action: persistent_notification.dismiss
          data:
            notification_id: "wattward_{{ trigger.event.data.alert_id }}"
      selector:
        action:

mode: queued
max: 50

triggers:
  - trigger: event
    event_type: wattward_alert

variables:
  wanted_kinds: !input kinds
  wanted_appliance: !input appliance
  urgent_only: !input urgent_only
  subject: "{{ trigger.event.data.subject }}"
  text: "{{ trigger.event.data.text }}"
  url: "{{ trigger.event.data.url }}"
  kind: "{{ trigger.event.data.kind }}"
  appliance: "{{ trigger.event.data.appliance }}"
  urgent: "{{ trigger.event.data.urgent }}"

conditions:
  - "{{ not wanted_kinds or kind in wanted_kinds }}"
  - "{{ not wanted_appliance or wanted_appliance | string | lower == appliance | string | lower }}"

actions:
  - choose:
      - conditions: "{{ trigger.event.data.event == 'clear' }}"
        sequence: !input clear_actions
      - conditions: "{{ urgent or not urgent_only }}"
        sequence: !input alert_actions
