"""Creates the database and fills it with the same fictional data every time."""
import datetime
import itertools
import os

import django
from django.core.management import call_command
from django.db import connection, transaction

django.setup()

from django.contrib.auth.models import User
from shop.models import Customer, Order, OrderLine, Product

FIRST_NAMES = ["Ada", "Bram", "Cleo", "Dev", "Elin", "Farid"]
LAST_NAMES = ["Ashgrove", "Birchwell", "Cloverly", "Dunmarsh", "Elderwick"]
CITIES = ["Eastmere", "Northwold", "Southfen", "Westhollow"]
PRODUCTS = {
    "paper": ["Dotted notebook", "Lined notebook", "Index cards", "Graph pad", "Weekly planner"],
    "pens": ["Fountain pen", "Gel pen", "Brush pen", "Highlighter", "Mechanical pencil"],
    "desk": ["Stapler", "Desk lamp", "Letter tray", "Brass ruler", "Scissors"],
    "art": ["Sketchbook", "Watercolour set", "Charcoal sticks", "Easel", "Palette"],
    "post": ["Envelopes", "Packing tape", "Sealing wax", "Address labels", "Postcards"],
}
STATUSES = ["new", "paid", "shipped", "paid", "shipped", "new", "cancelled"]
NOTES = ["", "Leave at the side door.", "", "Gift wrap, please.", "", "Ring before delivery.", "", ""]

connection.cursor().execute("PRAGMA synchronous = OFF")
call_command("migrate", run_syncdb=True, verbosity=0)

with transaction.atomic():
    User.objects.create_superuser("admin", "admin@example.test", os.environ["APP_PASSWORD"])
    customers = [
        Customer.objects.create(name=f"{first} {last}", email=f"{first}.{last}@example.test".lower(), city=CITIES[i % 4])
        for i, (first, last) in enumerate(itertools.product(FIRST_NAMES, LAST_NAMES))
    ]
    products = []
    for category, names in PRODUCTS.items():
        for name in names:
            i = len(products)
            stock = 0 if i % 6 == 4 else 5 + i * 17 % 90
            products.append(Product.objects.create(
                name=name, category=category, price=2.5 + i * 7 % 25 * 1.25, stock=stock, in_stock=stock > 0))
    for i in range(200):
        order = Order.objects.create(
            customer=customers[i * 7 % 30], status=STATUSES[i % 7], notes=NOTES[i % 8],
            deliver_on=datetime.date(2025, 3, 1) + datetime.timedelta(days=i * 2))
        for line in range(1 + i % 3):
            OrderLine.objects.create(order=order, product=products[(i * 3 + line * 8) % 25], quantity=1 + (i + line) % 5)
