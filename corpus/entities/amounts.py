"""Writes terms/vi/amounts.txt: measures, ages and times, with numbers as they are said and as digits."""

from pathlib import Path
from random import Random

DIGITS = ["không", "một", "hai", "ba", "bốn", "năm", "sáu", "bảy", "tám", "chín"]
MEASURES = (
    "phần trăm, phần trăm, phần trăm, phần ngàn, milimet, centimet, xăng ti mét, mét, phân, ly, gam, gram, miligam, "
    "microgam, ký, kí lô, cân, lít, mililit, mi li lít, cc, độ, độ c, đơn vị, viên, gói, ống, lọ, chai, giọt, liều, "
    "muỗng, thìa, lần, mũi, calo, mg, ml, cm, mm, kg"
)
PERIODS = "giây, phút, tiếng, giờ, ngày, ngày, tuần, tuần lễ, tháng, năm"
SHAPES = {
    "UNITCALIBRATOR": (MEASURES, 999, 350, ["{0} {2}"] * 5 + ["{0} đến {1} {2}", "{0} {1} {2}", "khoảng {0} {2}"]),
    "AGE": ("tuổi, tuổi, tuổi, tháng tuổi", 90, 70, ["{0} {2}"] * 6 + ["{0} đến {1} {2}", "trên {0} {2}", "tuổi {0}"]),
    "DATETIME": (PERIODS, 45, 120, ["{0} {2}"] * 4 + ["{0} đến {1} {2}", "{0} tới {1} {2}"]),
}


def spoken(number: int, rng: Random) -> str:
    hundreds, tens, ones = number // 100, number // 10 % 10, number % 10
    said = [DIGITS[hundreds], "trăm"] if hundreds else []
    if tens == 1:
        said.append("mười")
    elif tens:
        said += [DIGITS[tens], *(rng.choice([["mươi"], []]) if ones else [rng.choice(["mươi", "mươi", "chục"])])]
    elif hundreds and ones:
        said.append(rng.choice(["lẻ", "linh"]))
    if ones:
        said.append("lăm" if ones == 5 and tens else "mốt" if ones == 1 and tens > 1 else DIGITS[ones])
    return " ".join(said)


def amount(units: str, highest: int, shapes: list[str], rng: Random) -> str:
    low = rng.choice([rng.randint(1, 9), rng.randint(1, min(highest, 99)), max(rng.randint(1, highest) // 10 * 10, 1)])
    numbers = low, low + (1 if low < 10 else 10)
    in_digits = rng.random() < 0.25
    said = (str(number) if in_digits else spoken(number % 1000 or 1, rng) for number in numbers)
    return rng.choice(shapes).format(*said, rng.choice(units.split(", ")))


if __name__ == "__main__":
    rng, lines = Random(0), ["# Written by amounts.py."]
    for type, (units, highest, count, shapes) in SHAPES.items():
        lines += [f"[{type}]", *sorted({amount(units, highest, shapes, rng) for _ in range(count)})]
    (Path(__file__).parent / "terms/vi/amounts.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
