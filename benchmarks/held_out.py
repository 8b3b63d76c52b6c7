"""Cases that have guided no change to the method. One that does moves to populations.py."""

from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from populations import LINE, LOGISTIC, RIDGE, case, table, versus
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor
from suite import Case, scaled


def held_out(data: Path | None) -> dict[str, Case]:
    parts = "speed hd ram screen cd multi premium"
    computers = table("Ecdat/Computers", "price", f"{parts} trend")
    pupils = table(
        "AER/CollegeDistance", "score", "gender ethnicity fcollege mcollege home urban unemp income"
    )
    wages = table("carData/SLID", "wages", "education age sex")
    visits = table("AER/NMES1988", "visits", "health chronic age gender school insurance")
    hours = table("Ecdat/HI", "whrswk", "hhi whi education experience kidslt6 kids618 husby")
    credit = table(
        "modeldata/credit_data", "Status == 'bad'", "Seniority Time Age Records Income Amount Price"
    )
    spam = table("DAAG/spam7", "yesno == 'y'", "dollar bang money n000 make")
    arrests = table("carData/Arrests", "released == 'No'", "age sex employed citizen checks")
    deaths = table("survival/flchain", "death", "age sex kappa mgus")
    parents = table("AER/Fertility", "gender2 == 'male'", "age work")
    grades = table("lme4/InstEval", "y", "studage lectage service", groups="d")
    exams = table("mlmRev/Exam", "normexam", "standLRT sex", groups="school")
    communes = table("Ecdat/VietNamH", "lntotal", "age educyr farm urban hhsize", groups="commune")
    men = table("Ecdat/Males", "wage", "school exper union maried", groups="nr")
    months = table("Ecdat/Computers", "price", parts, time="trend")
    airports = table("nycflights13/weather", "humid", "temp wind_speed visib", time="month")
    pay = table("AER/CPS1988", "log(wage)", "education experience ethnicity smsa region parttime")
    regions = " ".join(f"reg66{n}" for n in range(2, 10))
    youths = table(
        "wooldridge/card",
        "lwage",
        f"educ exper expersq black smsa south smsa66 nearc2 nearc4 momdad14 enroll {regions}",
    )
    classes = table("mlmRev/bdf", "langPOST", "langPRET ses sex schoolSES", groups="schoolNR")
    diamonds = table("ggplot2/diamonds", "price", "carat depth table color")
    insured = table(
        "AER/HealthInsurance", "insurance == 'no'", "age gender married selfemp family region"
    )
    births = table("mosaicData/Births", "births", "wday month", time="date")
    firm = scaled(LogisticRegression(C=0.03))
    lean = {"n_estimators": 40, "verbose": -1, "n_jobs": 1}
    tuned = GridSearchCV(scaled(Lasso()), {"lasso__alpha": np.logspace(-1.5, 0.5, 4)}, cv=3)
    cases = {
        "Computer prices, least squares, n=100": case(computers, 100, LINE),
        "Test scores, ridge, n=50": case(pupils, 50, RIDGE),
        "Hourly wages, least squares, n=150": case(wages, 150, LINE),
        "Visits to the doctor, least squares, n=300": case(visits, 300, LINE),
        "Working hours, absolute error, n=120": case(hours, 120, LINE, "absolute_error"),
        "Bad credit, logistic, n=150": case(credit, 150, LOGISTIC),
        "Deaths, log loss, n=200": case(deaths, 200, LOGISTIC, "log_loss"),
        "A child's sex from useless columns, n=100": case(parents, 100, LOGISTIC),
        "Hourly wages, a tree, n=150": case(wages, 150, DecisionTreeRegressor(max_depth=3), n=300),
        "Computer prices, a forest, n=120": case(computers, 120, RandomForestRegressor(10), n=150),
        "Spam, a forest, n=150": case(spam, 150, RandomForestClassifier(10), n=150),
        "Working hours, boosting, n=200": case(hours, 200, LGBMRegressor(**lean), n=200),
        "Bad credit, boosting, n=200": case(credit, 200, LGBMClassifier(**lean), n=200),
        "Test scores, tuned lasso, n=80": case(pupils, 80, tuned, n=200),
        "Spam, F1, n=150": case(spam, 150, LOGISTIC, "f1"),
        "Deaths, balanced accuracy, n=200": case(deaths, 200, LOGISTIC, "balanced_accuracy"),
        "Arrests, ROC AUC, n=250": case(arrests, 250, LOGISTIC, "roc_auc"),
        "Computer prices, R², n=100": case(computers, 100, LINE, "r2"),
        "Groups: about 12 lecturers of unequal classes": case(grades, 750, LINE),
        "Groups: about 8 London schools": case(exams, 480, LINE),
        "Groups: about 15 communes": case(communes, 450, LINE),
        "Groups: 30 men, eight years each": case(men, 240, LINE),
        "Time: computer prices by month": case(months, 600, LINE),
        "Time: humidity by month": case(airports, 600, LINE),
        "Difference: least squares and ridge on weekly wages": versus(case(pay, 60, LINE), RIDGE),
        "Difference: the same on 19 columns, n=45": versus(case(youths, 45, LINE), RIDGE),
        "Difference: the same in about 10 Dutch schools": versus(case(classes, 180, LINE), RIDGE),
        "Difference: least squares and the lasso on diamonds": versus(
            case(diamonds, 100, LINE), scaled(Lasso(100))
        ),
        "Difference: a tree and a line on wages": versus(
            case(pay, 150, DecisionTreeRegressor(max_depth=3), n=300), LINE
        ),
        "Difference: two logistic models of insurance": versus(case(insured, 200, LOGISTIC), firm),
        "Difference: the same, by ROC AUC": versus(case(insured, 200, LOGISTIC, "roc_auc"), firm),
        "Difference: least squares and ridge on births, by date": versus(
            case(births, 600, LINE), scaled(Ridge(100))
        ),
    }
    if data is not None:
        pulsars = pd.read_csv(data / "htru2.csv")
        signals = table(pulsars, "pulsar", " ".join(pulsars.columns[:-1]))
        cases["Pulsars, recall, n=400"] = case(signals, 400, LOGISTIC, "recall")
    return cases
