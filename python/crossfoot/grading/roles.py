"""Which of the learner's functions play which role, going by their names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crossfoot.exercises.ex1.pitfalls.probes import Role
from crossfoot.grading.outline import Definition, Outline

ROLES: tuple[Role, ...] = ("cost", "descent", "normalize", "normal-equation")
LOOKED_FOR = (
    "Looked for a cost function (such as computeCost), gradient descent (gradientDescent), feature "
    "normalization (featureNormalize) and the normal equation (normalEqn), by name and by "
    "parameters. To name one yourself: --map cost=NAME."
)

# Tried in this order, on the name in lower case without its separators, and on each of its words.
_NAMES: dict[Role, str] = {
    "normal-equation": r"norm.*e[qc]|e[qc]u.*norm|eqn?norm|closedform|normalengl|normalform",
    "descent": r"descen|desce|descid|decent|discesa|abstieg|^(batch|run|do|my)?b?gd(multi|\d)?$",
    "normalize": r"normali[sz]|standardi[sz]|feat.*(norm|scal)|scal.*feat|zscore|estandari",
    "cost": r"cost|loss|^(compute|calc\w*|get)j(theta|multi)?$|^j(theta|multi|func\w*|\d)$"
    r"|custo|^co[uû]t$|kost|koszt|biaya|maliyet",
}
_OTHER_WORK = (
    r"plot|draw|show|print|visual|graph|contour|surface|anim|^test|test$|^check|submit|sigmoid"
    r"|logist|stochast|sgd|minibatch|momentum|adam|ridge|lasso|^(de|un)normali|minmax|inverse"
)
# Beside a role's word, these mark a helper or a driver, which is judged only if it fits the role.
_MAYBE = r"step|updat|deriv|prime|partial|hist|grid|vals|matrix$|apply|predict|compare|main|demo"
_NOT_LINEAR = {"sigmoid", "expit", "plogis", "exp", "softmax", "tanh", "log"}


@dataclass(frozen=True)
class Casting:
    """A function in a role. Unless `sure`, it is reported only if it behaves like the role."""

    function: Definition
    role: Role
    sure: bool
    mapped: bool = False


def cast(outline: Outline, mapping: Mapping[str, Role]) -> list[Casting]:
    castings = []
    for function in outline.functions:
        if function.name in mapping:
            castings.append(Casting(function, mapping[function.name], sure=True, mapped=True))
            continue
        name = re.sub(r"[^a-z0-9]", "", function.name.lower())
        if re.search(_OTHER_WORK, name) or _is_another_model(outline.reached(function)):
            continue
        role = "cost" if name == "j" else _role_named(function.name, name)
        if role is None:
            castings += [Casting(function, role, sure=False) for role in ROLES]
        else:
            doubtful = re.search(_MAYBE, name) or (role == "cost" and re.search("grad|diff", name))
            castings.append(Casting(function, role, sure=not doubtful))
    return castings


def _role_named(name: str, joined: str) -> Role | None:
    words = [joined, *re.split(r"[_.]|(?<=[a-z])(?=[A-Z])", name)]
    for role, pattern in _NAMES.items():
        if any(re.search(pattern, word.lower()) for word in words):
            return role
    return None


def is_another_measure(function: Definition) -> bool:
    """Whether its name says that it was not meant to be the exercise's cost or scaling."""
    return bool(
        re.search(
            r"(?i)mse|sse|rss|mae|err|resid|squar|score|r2|eval|grad|deriv|cent|range",
            function.name,
        )
    )


def is_multivariable(function: Definition) -> bool:
    file = function.source.name.rpartition("/")[2]
    return bool(re.search(r"(?i)mult|mehr|_mv\b|ndim", f"{function.name} {file}"))


def _is_another_model(reached: Sequence[Definition]) -> bool:
    """A folder may hold the later exercises too, whose logistic cost is no mistake."""
    return any("sigmoid" in name.lower() for f in reached for name in f.mentions) or any(
        len(_NOT_LINEAR & set(function.mentions)) > 1 for function in reached
    )
