"""The class report as tables of plain values. The first row of each names its columns."""

from typing import Any

from lessons.classroom import report
from lessons.classroom.report import Student


def tables(group: list[Student]) -> dict[str, list[list[Any]]]:
    students = [
        [each.name, each.lessons_done, each.answers, each.last_answer and str(each.last_answer), not each.is_unreadable]
        for each in group
    ]
    skills = [
        [each.name, s.skill.lesson.unit, s.skill.lesson.id, name, s.skill.title, len(s.answers), round(s.mastery, 3)]
        for each in group
        for name, s in each.known.items()
    ]
    slips = [[slip.students, slip.times, slip.skill.id, slip.message] for slip in report.common_slips(group)]
    return {
        "students": [["name", "lessons", "answers", "last_answer", "readable"], *students],
        "skills": [["name", "unit", "lesson", "skill", "title", "answers", "mastery"], *skills],
        "slips": [["students", "times", "skill", "message"], *slips],
    }
