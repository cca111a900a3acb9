from django.contrib import admin

from .models import Customer, Order, OrderLine, Product

admin.site.site_header = "Larkspur Stationery"


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ["name", "email", "city"]
    list_filter = ["city"]
    search_fields = ["name", "email"]


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ["name", "category", "price", "stock", "in_stock"]
    list_editable = ["price", "stock", "in_stock"]
    list_filter = ["category", "in_stock"]
    search_fields = ["name"]


class OrderLineInline(admin.TabularInline):
    model = OrderLine
    extra = 1


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ["__str__", "customer", "status", "deliver_on"]
    list_filter = ["status", "deliver_on"]
    list_per_page = 25
    search_fields = ["customer__name", "notes"]
    inlines = [OrderLineInline]
    actions = ["mark_shipped"]

    @admin.action(description="Mark selected orders as shipped")
    def mark_shipped(self, request, orders):
        self.message_user(request, f"Orders marked as shipped: {orders.update(status='shipped')}.")
