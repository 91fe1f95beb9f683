"""Models whose elements follow each other, between a start and an end."""


def chain(key, *elements):
    """An element is its tag, its attributes and its content. They are named n0, n1 and so on."""
    every = [("startEvent", "", ""), *elements, ("endEvent", "", "")]
    nodes = "".join(
        f'<{tag} id="n{n}" name="Step {n}" {attributes}>{content}</{tag}>'
        for n, (tag, attributes, content) in enumerate(every)
    )
    flows = "".join(f'<sequenceFlow id="f{n}" sourceRef="n{n - 1}" targetRef="n{n}"/>' for n in range(1, len(every)))
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:flowable="http://flowable.org/bpmn">'
        f'<process id="{key}" isExecutable="true">{nodes}{flows}</process></definitions>'
    )


def repeated(count, sequential=False):
    return (
        f'<multiInstanceLoopCharacteristics isSequential="{str(sequential).lower()}">'
        f"<loopCardinality>{count}</loopCardinality></multiInstanceLoopCharacteristics>"
    )


def counting(attributes="", content=""):
    """The task that adds one to the variable n."""
    return "serviceTask", f'flowable:expression="${{n + 1}}" flowable:resultVariable="n" {attributes}', content
